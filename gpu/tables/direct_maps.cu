#include "gpu/reduce.cuh"
#include "gpu/tables/code_map.cuh"
#include "gpu/tables/lookup.cuh"
#include "kernels/table_size.hpp"

namespace rabbet::gpu {
namespace {

// Each insertion looks before it writes, so that the rows of a hot key do not queue at one atomic.

struct ArrayTable {
  static constexpr int empty_byte = 0xFF;
  static std::size_t words(CodeRange range) { return range.size + 1; }

  ArrayView view;

  RABBET_DEVICE RowId start(std::uint64_t code) const { return view.find(code); }
  RABBET_DEVICE RowId finish(std::uint64_t /*code*/, RowId row) const { return row; }

  RABBET_DEVICE bool insert(std::uint64_t code, RowId row) const {
    RowId* first = view.ids + view.range.position(code);
    return row < peek(first) && atomic_min(first, row) == no_row;
  }
};

struct BitmapTable {
  static constexpr int empty_byte = 0;
  static std::size_t words(CodeRange range) { return bitmap_bytes(range.size - 1) / 4; }

  BitmapView view;

  RABBET_DEVICE bool start(std::uint64_t code) const { return view.contains(code); }
  RABBET_DEVICE RowId finish(std::uint64_t /*code*/, bool found) const {
    return found ? 0 : no_row;
  }

  RABBET_DEVICE bool insert(std::uint64_t code, RowId /*row*/) const {
    const std::uint64_t at = view.range.position(code);
    const std::uint32_t bit = 1U << (at % 32);
    std::uint32_t* word = view.words + at / 32;
    return (peek(word) & bit) == 0 && (atomic_or(word, bit) & bit) == 0;
  }
};

template <class Table>
struct Insert {
  Table table;
  CodesView codes;

  RABBET_DEVICE Insertions operator()(std::size_t at) const {
    if (!codes.usable(at)) return {};
    return table.insert(codes.code(at), codes.row(at)) ? Insertions{.fresh = 1}
                                                       : Insertions{.repeats = 1};
  }
};

template <class Table>
class DirectMap final : public CodeMap {
 public:
  DirectMap(const Context& context, const CodesView& codes, CodeRange range)
      : memory_(
            make_filled<std::uint32_t>(context.working, Table::words(range), Table::empty_byte)),
        table_{{memory_.data(), range}} {
    const auto done = reduce<Insertions>(context, codes.size, Insert<Table>{table_, codes});
    keys = done.fresh;
    has_repeats = done.repeats > 0;
  }

  std::size_t bytes() const override { return memory_.size() * sizeof(std::uint32_t); }

  void find(const CodesView& codes, const Buffer<RowId>& out) const override {
    find_each(table_, codes, out);
  }
  void contains(const CodesView& codes, const Mask& out) const override {
    find_each(table_, codes, out);
  }
  RowPairs hits(const Context& context, const CodesView& codes) const override {
    return append_hits(context, table_, codes);
  }

 private:
  Buffer<std::uint32_t> memory_;
  Table table_;
};

}  // namespace

std::unique_ptr<CodeMap> build_array_map(const Context& context, const CodesView& codes,
                                         CodeRange range) {
  return std::make_unique<DirectMap<ArrayTable>>(context, codes, range);
}

std::unique_ptr<CodeMap> build_bitmap(const Context& context, const CodesView& codes,
                                      CodeRange range) {
  return std::make_unique<DirectMap<BitmapTable>>(context, codes, range);
}

}  // namespace rabbet::gpu
