#include "cpu/gather/packed_rows.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <vector>

#include "cpu/gather/fields.hpp"
#include "cpu/parallel.hpp"

namespace rabbet::cpu {
namespace {

constexpr std::size_t line = 64;
/// A few blocks of the widest rows stay in L2.
constexpr std::size_t widest_row = 1024;

/// Whether most rows follow a neighbour, so that the columns' own gathers miss no cache.
bool is_local(const Selection& rows) {
  std::size_t near = 0, present = 0;
  RowId before = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    if (rows[i] == no_row) continue;
    near += rows[i] - before + 8 <= 16 ? 1 : 0;
    ++present;
    before = rows[i];
  }
  return 2 * near > present;
}

class PackedRows final : public RowGather {
 public:
  PackedRows(const Context& context, std::span<const Column> columns) : rows_(columns[0].rows()) {
    for (const Column& column : columns) {
      GatherPtr gather = make_result_gather(context, column);
      auto field = make_packed_column(*gather);
      if (field && stride_ + field->width > widest_row) field.reset();
      stride_ += field ? field->width : 0;
      parts_.push_back({std::move(gather), std::move(field)});
    }
    lay_out();
  }

  bool pays(const Context& context, const GatherForecast& forecast) const {
    std::size_t fetches = 0;
    bool laborious = false;  // Even in cache.
    for (const Part& part : parts_) {
      if (!part.field) continue;
      fetches += part.field->fetches + (part.null_bit ? 1 : 0);
      laborious |= part.field->fetches > 1 || part.gather->source().locator() != nullptr;
    }
    if (bytes() > context.working->available() / 4) return false;
    if (is_local(forecast.sample)) return laborious && forecast.rows >= 16 * rows_;
    return laborious || (bytes() > near_bytes && fetches > ceil_div(stride_, line));
  }

  void fill(const Context& context) {
    data_ = context.allocate<std::byte>(bytes());
    std::memset(&data_[rows_ * stride_], 0, stride_);
    parallel_ranges(context, rows_, morsel_rows / 4, [&](std::size_t start, std::size_t size) {
      for (std::size_t first = start; first < start + size; first += packed_block) {
        fill_block(first, std::min(packed_block, start + size - first));
      }
    });
    for (Part& part : parts_) {
      if (part.field && !part.field->usable()) part.field.reset();
      // A copy of one plain column is that column in one chunk, which its own gather reads quicker.
      const TypePtr type = part.gather->source().type();
      if (part.field && part.field->width == stride_ && type->layout == Layout::fixed) {
        part.field.reset();
        part.gather = make_flat_gather(owning_array(type, rows_, Bitmap(), data_));
      }
    }
  }

  std::vector<Array> take(const Context& context, const Selection& rows) const override {
    std::vector<Output> outputs;
    for (const Part& part : parts_) {
      if (!part.field || rows.is_run()) continue;
      const std::size_t words = ceil_div(rows.size, 64);
      outputs.push_back(
          {part.field->reader(context, rows), part.null_bit,
           part.null_bit ? allocate<std::uint64_t>(context.results, words) : Bitmap()});
    }
    if (!outputs.empty()) read(rows, outputs);
    const Bitmap present = outputs.empty() ? Bitmap() : presence_of(context, rows);
    std::vector<Array> arrays;
    auto output = outputs.begin();
    for (const Part& part : parts_) {
      if (!part.field || rows.is_run()) {
        arrays.push_back(part.gather->take(context, rows));
        continue;
      }
      arrays.push_back(output->reader->finish(
          part.null_bit ? as_validity(output->validity, rows.size) : present));
      ++output;
    }
    return arrays;
  }

 private:
  struct Part {
    GatherPtr gather;
    std::unique_ptr<PackedColumn> field;       ///< Null for a column that stays as it is.
    std::optional<std::size_t> null_bit = {};  ///< Within a row; set where the value is valid.
  };

  struct Output {
    std::unique_ptr<FieldReader> reader;
    std::optional<std::size_t> null_bit;
    Bitmap validity;
  };

  /// One more row, of zeros, stands for `no_row`.
  std::size_t bytes() const { return (rows_ + 1) * stride_; }

  /// Validity bits come first. A row is padded where a little more makes it straddle no lines.
  void lay_out() {
    std::size_t bits = 0;
    for (Part& part : parts_) {
      if (part.field && part.gather->source().has_validity()) part.null_bit = bits++;
    }
    null_bytes_ = ceil_div(bits, 8);
    const std::size_t least = stride_ + null_bytes_;
    const std::size_t even = least <= line ? std::bit_ceil(least) : round_up(least, line);
    stride_ = 3 * even <= 4 * least ? even : least;
    std::size_t at = null_bytes_, spare = stride_ - least;
    for (const Part& part : parts_) {
      if (!part.field) continue;
      PackedColumn& field = *part.field;
      // Texts are moved 16 bytes at a time, so up to the next 16 cost nothing.
      const std::size_t free = std::min(round_up(field.width - 1, 16) + 1, widest_field);
      const std::size_t more = field.stretches ? std::min(spare, free - field.width) : 0;
      spare -= more;
      field.width += more;
      field.at = std::exchange(at, at + field.width);
    }
  }

  void fill_block(std::size_t first, std::size_t count) const {
    std::byte* block = &data_[first * stride_];
    for (std::size_t at = 0; at < null_bytes_; ++at) {
      for (std::size_t i = 0, stride = stride_; i < count; ++i) block[i * stride + at] = {};
    }
    for (const Part& part : parts_) {
      const Source& source = part.gather->source();
      for (std::size_t done = 0; part.field && done < count;) {
        const auto [chunk, row] = source.locate(first + done);
        const Range range{chunk, row, std::min(count - done, source[chunk].length - row)};
        std::byte* out = block + done * stride_;
        part.field->write(range, out, stride_);
        if (part.null_bit) write_validity(source[chunk], range, *part.null_bit, out);
        done += range.count;
      }
    }
  }

  void write_validity(const Array& chunk, Range range, std::size_t bit, std::byte* out) const {
    const void* bits = chunk.buffers[0];
    for (std::size_t i = 0, at = chunk.offset + range.first, stride = stride_; i < range.count;
         ++i) {
      const bool valid = bits == nullptr || get_bit(bits, at + i);
      out[i * stride + bit / 8] |= std::byte{valid} << bit % 8;
    }
  }

  /// Each column asks for its share of a later block, so that memory is busy all the time.
  void read(const Selection& rows, std::span<Output> outputs) const {
    constexpr std::size_t ring = 4;
    const std::size_t lead = stride_ <= line ? ring - 1 : 1;
    const std::size_t blocks = ceil_div(rows.size, packed_block);
    const std::size_t share = ceil_div(packed_block, outputs.size());
    const std::byte* places[ring][packed_block];
    const auto size_of = [&](std::size_t block) {
      return block < blocks ? std::min(packed_block, rows.size - block * packed_block) : 0;
    };
    const auto locate = [&](std::size_t block, std::size_t from, std::size_t count) {
      if (from >= size_of(block)) return;
      find({&rows.rows[block * packed_block + from], std::min(count, size_of(block) - from)},
           places[block % ring] + from);
    };
    for (std::size_t block = 0; block < lead; ++block) locate(block, 0, packed_block);
    for (std::size_t block = 0; block < blocks; ++block) {
      const std::span<const std::byte* const> found(places[block % ring], size_of(block));
      for (std::size_t c = 0; c < outputs.size(); ++c) {
        locate(block + lead, c * share, share);
        outputs[c].reader->read(found);
        if (const auto bit = outputs[c].null_bit) {
          outputs[c].validity[block] = make_word(
              found.size(), [found, at = *bit](std::size_t i) { return get_bit(found[i], at); });
        }
      }
    }
  }

  void find(std::span<const RowId> rows, const std::byte** places) const {
    const std::byte* data = data_.data();
    const std::size_t stride = stride_, missing = rows_;
    const auto each = [&](auto prefetch) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        prefetch(places[i] = data + std::min<std::size_t>(rows[i], missing) * stride);
      }
    };
    if (bytes() <= near_bytes) return each([](const std::byte*) {});
    if (line % stride == 0) return each([](const std::byte* row) { __builtin_prefetch(row); });
    each([stride](const std::byte* row) {
      for (std::size_t at = 0; at < stride; at += line) __builtin_prefetch(row + at);
      __builtin_prefetch(row + stride - 1);
    });
  }

  std::size_t rows_, stride_ = 0, null_bytes_ = 0;
  std::vector<Part> parts_;
  Buffer<std::byte> data_;
};

}  // namespace

std::unique_ptr<RowGather> make_packed_rows(const Context& context, std::span<const Column> columns,
                                            const GatherForecast& forecast) {
  // The copy then also takes little memory beside the result.
  constexpr std::size_t least_reuse = 3;
  const std::size_t rows = columns.empty() ? 0 : columns[0].rows();
  if (rows == 0 || forecast.rows < least_reuse * rows) return nullptr;
  auto packed = std::make_unique<PackedRows>(context, columns);
  if (!packed->pays(context, forecast)) return nullptr;
  packed->fill(context);
  return packed;
}

}  // namespace rabbet::cpu
