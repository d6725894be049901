#include "cpu/partition.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/codes.hpp"
#include "core/layout.hpp"
#include "cpu/keys/columns.hpp"
#include "cpu/simd/dispatch.hpp"
#include "kernels/value_hash.hpp"

namespace rabbet::cpu {
namespace {

/// Gives the fingerprints of one key column, a block at a time.
class Fingerprints {
 public:
  Fingerprints(const Context& context, const Array& array, ValueHash hash)
      : loops_(simd_table(context)),
        array_(array),
        reader_(array),
        hash_(hash),
        unit_(unit_residue(reader_.domain())) {
    if (array.type->layout != Layout::dictionary || array.children[0].length > array.length) return;
    const Fingerprints values(context, array.children[0], hash);
    by_code_ = context.allocate<std::uint64_t>(array.children[0].length);
    for_each_block(0, by_code_.size(), [&](std::size_t first, std::size_t count) {
      values.read(first, count, &by_code_[first]);
    });
  }

  void read(std::size_t first, std::size_t count, std::uint64_t* __restrict out) const {
    if (!by_code_.empty()) return look_up(first, count, out);
    Values values;
    reader_.read(first, count, values);
    if (reader_.domain().kind != Domain::Kind::none) compute(values, out);
    for (std::size_t i = 0; values.status != nullptr && i < count; ++i) {
      out[i] = values.status[i] == exact ? out[i] : null_fingerprint;
    }
  }

 private:
  void compute(const Values& values, std::uint64_t* __restrict out) const {
    const auto each = [&](auto fingerprint) {
      for (std::size_t i = 0, count = values.size; i < count; ++i) out[i] = fingerprint(i);
    };
    const Domain domain = reader_.domain();
    const Word* words = values.words[0];
    if (domain.kind == Domain::Kind::text) {
      each([&](std::size_t i) { return hash_.text_fingerprint(values.texts[i]); });
    } else if (domain.kind == Domain::Kind::real) {
      each([=](std::size_t i) { return real_fingerprint(words[i]); });
    } else if (domain.kind == Domain::Kind::unsigned64) {
      each([=](std::size_t i) { return unsigned_fingerprint(words[i]); });
    } else if (domain.words == 1 && unit_ == 1) {
      loops_.residues(words, values.size, out);
    } else {
      each([&](std::size_t i) {
        return scaled_fingerprint([&](int w) { return values.words[w][i]; }, domain.words, unit_);
      });
    }
  }

  void look_up(std::size_t first, std::size_t count, std::uint64_t* out) const {
    constexpr std::uint64_t null = ~std::uint64_t{0};
    read_codes(array_, first, null, {out, count});
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = out[i] == null ? null_fingerprint : by_code_[out[i]];
    }
  }

  const SimdTable& loops_;
  const Array& array_;
  ColumnReader reader_;
  ValueHash hash_;
  std::uint64_t unit_;
  Buffer<std::uint64_t> by_code_;  ///< For a dictionary with no more values than rows.
};

/// Each row's partition. Adds each partition's rows to `counts`.
Buffer<RowId> assign(const Context& context, const Batch& keys, ValueHash hash, std::size_t parts,
                     RowId* __restrict counts) {
  const SimdTable& loops = simd_table(context);
  std::vector<Fingerprints> columns;
  for (const Array& array : keys.columns) columns.emplace_back(context, array, hash);
  const auto ids = context.allocate<RowId>(keys.rows);
  for_each_block(0, keys.rows, [&](std::size_t first, std::size_t count) {
    alignas(64) std::uint64_t hashes[block_rows], fingerprints[block_rows];
    std::ranges::fill(hashes, hash.start());
    for (const Fingerprints& column : columns) {
      column.read(first, count, fingerprints);
      loops.extend_hashes(hash, fingerprints, count, hashes);
    }
    RowId* __restrict out = &ids[first];
    loops.scale_hashes(hashes, count, static_cast<std::uint32_t>(parts), out);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) ++counts[out[i]];
  });
  return ids;
}

/// `assign(counts)` gives each row's partition, and adds each partition's rows to `counts`.
PartitionedRows sort_by_partition(const Context& context, std::size_t size, std::size_t parts,
                                  FunctionRef<Buffer<RowId>(RowId*)> assign) {
  PartitionedRows out{context.allocate<RowId>(size), context.allocate<RowId>(parts + 1)};
  std::ranges::fill(out.starts, 0);
  RowId* __restrict cursors = out.starts.data() + 1;  // Each ends at the next partition's start.
  const auto ids = assign(cursors);
  std::exclusive_scan(cursors, cursors + parts, cursors, RowId{0});
  RowId* __restrict rows = out.rows.data();
  RowId row = 0;
#pragma GCC unroll 4
  for (const RowId id : ids) rows[cursors[id]++] = row++;
  return out;
}

}  // namespace

PartitionedRows partition_rows(const Context& context, const Batch& keys, std::size_t parts,
                               std::uint64_t seed) {
  return sort_by_partition(context, keys.rows, parts, [&](RowId* counts) {
    return assign(context, keys, ValueHash(seed), parts, counts);
  });
}

PartitionedRows partition_numbers(const Context& context, const Array& numbers, std::uint64_t base,
                                  int shift, std::size_t parts) {
  return sort_by_partition(context, numbers.length, parts, [&](RowId* counts) {
    const auto ids = context.allocate<RowId>(numbers.length);
    RowId* id = ids.data();
    for (const std::uint64_t number : numbers.values<std::uint64_t>()) {
      *id = static_cast<RowId>((number - base) >> shift);
      ++counts[*id++];
    }
    return ids;
  });
}

}  // namespace rabbet::cpu
