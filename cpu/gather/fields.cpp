#include "cpu/gather/fields.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include "cpu/gather/fixed.hpp"
#include "cpu/gather/slot_gather.hpp"
#include "cpu/gather/texts.hpp"

namespace rabbet::cpu {
namespace {

class SlotField final : public PackedColumn {
 public:
  explicit SlotField(const SlotGather& gather) : gather_(gather) {
    width = static_cast<std::size_t>(gather.source().type()->width);
  }

  void write(const Range& from, std::byte* rows, std::size_t stride) const override {
    alignas(BytesView) std::byte spare[packed_block * sizeof(BytesView)];
    const std::byte* slots = gather_.slots(from, spare);
    with_width(width, [=, out = rows + at, count = from.count](auto size) {
      for (std::size_t i = 0; i < count; ++i) std::memcpy(out + i * stride, slots + i * size, size);
    });
  }

  std::unique_ptr<FieldReader> reader(const Context& context,
                                      const Selection& wanted) const override {
    return std::make_unique<Reader>(context, wanted, *this);
  }

 private:
  class Reader final : public FieldReader {
   public:
    Reader(const Context& context, const Selection& wanted, const SlotField& field)
        : context_(context),
          wanted_(wanted),
          field_(field),
          slots_(allocate_bytes(context.results, wanted.size * field.width)),
          next_(slots_.data()) {}

    void read(std::span<const std::byte* const> rows) override {
      with_width(field_.width, [places = rows.data(), count = rows.size(), out = next_,
                                from = field_.at](auto size) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < count; ++i) {
          std::memcpy(out + i * size, places[i] + from, size);
        }
      });
      next_ += rows.size() * field_.width;
    }

    Array finish(const Bitmap& validity) override {
      return field_.gather_.from_slots(context_, wanted_, validity, slots_);
    }

   private:
    const Context& context_;
    const Selection& wanted_;
    const SlotField& field_;
    const Buffer<std::byte> slots_;
    std::byte* next_;
  };

  const SlotGather& gather_;
};

/// A byte for the length, then the text. The few that are longer are read from the column.
template <class Offset>
class TextField final : public PackedColumn {
 public:
  explicit TextField(const Source& source) : source_(source) {
    for (const Array& chunk : source.chunks()) chunks_.emplace_back(chunk);
    stretches = true;
    fetches = 2;
    choose_width();
  }

  void write(const Range& from, std::byte* rows, std::size_t stride) const override {
    const TextChunk<Offset> chunk = chunks_[from.chunk];
    const void* validity = source_[from.chunk].buffers[0];
    const std::size_t first_bit = source_[from.chunk].offset + from.first, room = width - 1;
    const Offset* offsets = chunk.offsets + from.first;
    std::byte* out = rows + at;
    for (std::size_t i = 0, count = from.count; i < count; ++i, out += stride) {
      const std::size_t start = offsets[i], end = offsets[i + 1];
      if (!chunk.in_order(start, end) || end - start > longest_text) [[unlikely]] {
        usable_ = false;
        return;
      }
      const bool valid = validity == nullptr || get_bit(validity, first_bit + i);
      const std::size_t size = end - start;
      out[0] = std::byte((size <= room ? size : elsewhere) & -std::size_t{valid});
      // A copy that is always as long has no branch to mispredict.
      const std::size_t bytes = std::min(room, chunk.end - start);
      if (bytes > 0) std::memcpy(out + 1, chunk.data + start, bytes);
    }
  }

  bool usable() const override { return usable_; }

  std::unique_ptr<FieldReader> reader(const Context& context,
                                      const Selection& wanted) const override {
    return std::make_unique<Reader>(context, wanted, *this);
  }

 private:
  static constexpr std::size_t elsewhere = widest_field;
  /// Longer values could fill memory before a result is found to be too large for one array.
  static constexpr std::size_t longest_text = 4096;

  Piece text_of(std::size_t row) const {
    const auto [chunk, place] = source_.locate(row);
    const Offset* offsets = chunks_[chunk].offsets + place;
    return chunks_[chunk].piece(offsets[0], offsets[1]);
  }

  /// Room for nearly every text, unless that would leave most of it empty.
  void choose_width() {
    constexpr std::size_t samples = 512;
    std::vector<std::size_t> sizes;
    for (std::size_t i = 0; i < samples; ++i) {
      sizes.push_back(text_of(i * source_.rows() / samples).size());
      mean_ += static_cast<double>(sizes.back()) / samples;
    }
    std::ranges::sort(sizes);
    const std::size_t most = std::min(static_cast<std::size_t>(2 * mean_) + 8, widest_field - 1);
    const auto fitting = std::ranges::upper_bound(sizes, most);
    usable_ = static_cast<std::size_t>(sizes.end() - fitting) <= samples / 8;
    if (usable_) width = 1 + fitting[-1];
  }

  class Reader final : public FieldReader {
   public:
    Reader(const Context& context, const Selection& wanted, const TextField& field)
        : context_(context),
          wanted_(wanted),
          field_(field),
          offsets_(allocate<Offset>(context.results, wanted.size + 1)) {
      offsets_[0] = 0;
    }

    void read(std::span<const std::byte* const> rows) override {
      const std::size_t room = field_.width - 1;
      make_room(rows.size() * room);
      if (room <= 8) return copy<0, 8>(rows);
      if (room <= 16) return copy<8, 8>(rows);
      if (room <= 32) return copy<16, 16>(rows);
      if (room <= 48) return copy<32, 16>(rows);
      copy<48, 16>(rows);
    }

    Array finish(const Bitmap& validity) override {
      if (data_.size() - total_ > total_ / 8) move_to(total_);
      return owning_array(field_.source_.type(), done_, validity, offsets_, data_);
    }

   private:
    /// Moves a text's `head` bytes, and a `tail` that ends with the field if that is near. Reading
    /// on would wait for a cache line that nothing has asked for. The allocations' padding takes
    /// what a move reads or writes too much.
    template <std::size_t head, std::size_t tail>
    void copy(std::span<const std::byte* const> rows) {
      constexpr std::size_t step = head + tail;
      static_assert(step <= allocation_padding);
      const std::size_t from = field_.at, last = std::clamp(field_.width - 1, tail, step) - tail;
      Offset* ends = &offsets_[done_ + 1];
      char* out = data_.data();
      std::size_t total = total_;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::byte* text = rows[i] + from + 1;
        auto size = static_cast<std::size_t>(text[-1]);
        std::memcpy(out + total, text, head);
        std::memcpy(out + total + last, text + last, tail);
        if (size > step) [[unlikely]] {
          if (size == elsewhere) {
            total_ = total;
            size = copy_from_column(wanted_.rows[done_ + i], rows.size() - i - 1);
            out = data_.data();
          } else {
            for (std::size_t k = step; k < size; k += tail) {
              std::memcpy(out + total + k, text + k, tail);
            }
          }
        }
        ends[i] = static_cast<Offset>(total += size);
      }
      total_ = total;
      done_ += rows.size();
      check_offset(*field_.source_.type(), sizeof(Offset), total);
    }

    [[gnu::noinline]] std::size_t copy_from_column(RowId row, std::size_t rows_to_come) {
      const Piece text = field_.text_of(row);
      make_room(text.size() + rows_to_come * (field_.width - 1));
      std::memcpy(&data_[total_], text.data(), text.size());
      return text.size();
    }

    /// The rows so far tell what the rest will need, which saves a pass to add up their lengths.
    void make_room(std::size_t bytes) {
      if (data_.owner() && total_ + bytes <= data_.size()) return;
      constexpr std::size_t trial_rows = 2048;
      const bool on_trial = done_ == 0 && wanted_.size > trial_rows;
      const double mean =
          done_ == 0 ? field_.mean_ : static_cast<double>(total_) / static_cast<double>(done_);
      const auto rest = static_cast<double>(on_trial ? trial_rows : wanted_.size - done_);
      // Growing by a share of what is there keeps the copying linear, whatever the lengths.
      const std::size_t more = std::max(static_cast<std::size_t>(mean * rest * 1.03), total_ / 16);
      move_to(total_ + bytes + more);
    }

    void move_to(std::size_t bytes) {
      const auto moved = allocate<char>(context_.results, bytes);
      std::copy_n(data_.data(), total_, moved.data());
      data_ = moved;
    }

    const Context& context_;
    const Selection& wanted_;
    const TextField& field_;
    const Buffer<Offset> offsets_;
    Buffer<char> data_;
    std::size_t done_ = 0, total_ = 0;
  };

  const Source& source_;
  std::vector<TextChunk<Offset>> chunks_;
  double mean_ = 0;
  mutable std::atomic<bool> usable_ = true;
};

}  // namespace

std::unique_ptr<PackedColumn> make_packed_column(const LayoutGather& gather) {
  const Type& type = *gather.source().type();
  std::unique_ptr<PackedColumn> field;
  if (const auto* slots = dynamic_cast<const SlotGather*>(&gather)) {
    field = std::make_unique<SlotField>(*slots);
  } else if (type.layout == Layout::bytes) {
    with_offset(type, [&]<class Offset>(Offset) {
      field = std::make_unique<TextField<Offset>>(gather.source());
    });
  }
  const bool suits = field && field->usable() && field->width > 0 && field->width <= widest_field;
  return suits ? std::move(field) : nullptr;
}

}  // namespace rabbet::cpu
