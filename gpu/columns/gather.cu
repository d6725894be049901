#include <algorithm>
#include <optional>
#include <utility>

#include "core/domain.hpp"
#include "core/layout.hpp"
#include "core/location.hpp"
#include "core/types.hpp"
#include "gpu/columns/gather.hpp"
#include "gpu/columns/take.cuh"
#include "gpu/columns/transfer.hpp"
#include "gpu/process.hpp"
#include "gpu/reduce.cuh"

namespace rabbet::gpu {
namespace {

/// With the source, unless that would only be copied to the device afterwards.
Location result_location(const Context& context, const Column& source) {
  return is_on_device(source) ? Location::device : context.home;
}

/// For an array made at `made` that is wanted at `wanted`. One that will be copied is no result.
Context making(const Context& context, Location made, Location wanted) {
  return made == wanted ? context : context.intermediate();
}

/// A dictionary column's codes, as plain integers.
Column codes_of(Column column) {
  column.type = make_type(column.type->format);
  for (Array& chunk : column.chunks) {
    chunk.type = column.type;
    chunk.children.clear();
  }
  return column;
}

class DeviceGather final : public ColumnGather {
 public:
  DeviceGather(const Context& context, Column column)
      : type_(column.type), flat_type_(type_), wanted_(result_location(context, column)) {
    if (type_->layout == Layout::dictionary) {
      dictionary_ = transferred(context, column.chunks[0].children[0], wanted_);
      column = codes_of(std::move(column));
      flat_type_ = column.type;
    }
    source_ = device_column(context, std::move(column));
  }

  Array take(const Context& context, const Selection& rows) const override {
    Array array = take_flat(making(context, Location::device, wanted_), source_, rows, flat_type_);
    if (dictionary_)
      check_codes(context, array, std::min(dictionary_->length, code_capacity(*type_)));
    array = transferred(context, std::move(array), wanted_);
    array.type = type_;
    if (dictionary_) array.children.push_back(*dictionary_);
    return array;
  }

 private:
  TypePtr type_, flat_type_;
  Location wanted_;
  DeviceColumn source_;
  std::optional<Array> dictionary_;  ///< Shared by every result.
};

class HostGather final : public ColumnGather {
 public:
  HostGather(const Context& context, const Column& column, bool compact)
      : wanted_(result_location(context, column)),
        gather_((host_operators().*(compact ? &Operators::compact_gather : &Operators::gather))(
            making(context, Location::host, wanted_),
            transferred(context.intermediate(), column, Location::host))) {}

  Array take(const Context& context, const Selection& rows) const override {
    return transferred(
        context, gather_->take(making(context, Location::host, wanted_), on_host(context, rows)),
        wanted_);
  }

 private:
  Location wanted_;
  std::unique_ptr<ColumnGather> gather_;
};

/// Writes a number in the layout of `to`. False if that cannot hold it.
RABBET_DEVICE bool store_number(const Value& value, Domain to, int width, std::byte* out) {
  if (to.words > 1) {
    const BigInteger number = BigInteger::of(value.words, to.words);
    for (int w = 0; w < to.words; ++w) reinterpret_cast<std::uint64_t*>(out)[w] = number.limbs[w];
  } else {
    const Word word =
        to.kind == Domain::Kind::unsigned64 ? value.words[0] ^ least_word : value.words[0];
    for (int byte = 0; byte < width; ++byte) out[byte] = static_cast<std::byte>(word >> (8 * byte));
  }
  return value.status == exact || value.status == null_value;
}

/// Absent if a value does not fit.
std::optional<Array> cast_numbers(const Context& context, const DeviceColumn& source,
                                  const TypePtr& target) {
  const int width = target->width;
  const auto values =
      allocate_device(context.results, source.rows * static_cast<std::size_t>(width));
  const Reader reader(source.view, domain_of(*target));
  std::byte* out = values.data();
  const auto fails = [=] RABBET_DEVICE(std::size_t i) {
    if (reader.domain.kind != Domain::Kind::real) {
      return !store_number(reader.read(i), reader.domain, width, out + i * width);
    }
    // Words would lose the sign of zero.
    const Slot slot = reader.column.slot(i);
    const double real = reader.column.storage == Storage::real && !slot.is_null()
                            ? slot.array.get_real(reader.column.width, slot.at)
                            : word_real(reader.read(i).words[0]);
    if (width == 4) reinterpret_cast<float*>(out)[i] = static_cast<float>(real);
    if (width == 8) reinterpret_cast<double*>(out)[i] = real;
    return false;
  };
  if (count_if(context, source.rows, fails) > 0) return std::nullopt;
  return device_array(target, source.rows,
                      take_validity(context, source, Selection::run(0, source.rows)), values);
}

std::optional<Array> cast_on_device(const Context& context, const Array& array,
                                    const TypePtr& target) {
  if (!array.children.empty() || !target->children.empty() || array.type->layout == Layout::null) {
    return std::nullopt;
  }
  if (target->layout != Layout::fixed) {
    return take_flat(context, device_column(context, array), Selection::run(0, array.length),
                     target);
  }
  // Only the host checks that a finer unit of time fits 32 bits.
  if (target->tick_ns != 0 && target->width < 8) return std::nullopt;
  return cast_numbers(context, device_column(context, array), target);
}

}  // namespace

bool needs_host_gather(const Column& column) {
  if (column.type->layout != Layout::dictionary) return column.type->layout > Layout::view;
  return column.chunks.empty() || !std::ranges::all_of(column.chunks, [&](const Array& chunk) {
           return is_owned(chunk.children[0]) &&
                  same_array(chunk.children[0], column.chunks[0].children[0]);
         });
}

std::unique_ptr<ColumnGather> make_gather(const Context& context, Column column, bool compact) {
  if (needs_host_gather(column) || (compact && column.type->layout == Layout::dictionary)) {
    return std::make_unique<HostGather>(context, column, compact);
  }
  return std::make_unique<DeviceGather>(context, std::move(column));
}

Array cast(const Context& context, const Array& array, const TypePtr& target) {
  if (same_type(*array.type, *target)) return array;
  if (array.location == Location::host) return host_operators().cast(context, array, target);
  if (auto result = cast_on_device(context, array, target)) return std::move(*result);
  // If a value did not fit, the host's error names it.
  const Context inner = context.intermediate();
  return transferred(
      context, host_operators().cast(inner, transferred(inner, array, Location::host), target),
      Location::device);
}

}  // namespace rabbet::gpu
