#include <algorithm>
#include <optional>
#include <utility>

#include "core/domain.hpp"
#include "core/layout.hpp"
#include "core/types.hpp"
#include "gpu/columns/cast.hpp"
#include "gpu/columns/encoding.hpp"
#include "gpu/columns/gather.hpp"
#include "gpu/columns/take.cuh"
#include "gpu/columns/transfer.hpp"
#include "gpu/process.hpp"
#include "gpu/reduce.cuh"
#include "gpu/tables/equal_values.hpp"

namespace rabbet::gpu {
namespace {

/// Writes a number in the layout of `to`. False if that cannot hold it.
RABBET_DEVICE bool store_number(const Value& value, Domain to, int width, std::byte* out) {
  if (to.words > 1) {
    const BigInteger number = BigInteger::of(value.words, to.words);
    for (int w = 0; w < to.words; ++w) reinterpret_cast<std::uint64_t*>(out)[w] = number.limbs[w];
  } else {
    const Word word =
        to.kind == Domain::Kind::unsigned64 ? value.words[0] ^ least_word : value.words[0];
    store_integer(static_cast<std::uint64_t>(word), width, out, 0);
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
  const bool is_short_time = target->tick_ns != 0 && width == 4;
  std::byte* out = values.data();
  const auto fails = [=] RABBET_DEVICE(std::size_t i) {
    if (reader.domain.kind != Domain::Kind::real) {
      const Value value = reader.read(i);
      return !store_number(value, reader.domain, width, out + i * width) ||
             (is_short_time && value.words[0] != static_cast<std::int32_t>(value.words[0]));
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

Array all_null(Context context, const TypePtr& type, std::size_t rows) {
  context.home = Location::device;
  return make_gather(context, {type, {}}, false)
      ->take(context, Selection::list(make_filled<RowId>(context.working, rows, 0xFF), true));
}

/// As a dictionary, which leaves NULL out, or in runs.
Array encode_values(const Context& context, const Array& values, const TypePtr& target) {
  const Buffer<RowId> firsts = first_equal_rows(context, values);
  const auto gather = make_gather(context, values, false);
  if (target->layout == Layout::dictionary) return encode_rows(context, target, firsts, *gather);
  auto [ends, lasts] = run_ends_of(context, *target, firsts);
  return run_end_array(target, values.length, std::move(ends), gather->take(context, lasts));
}

/// Absent if a value that a row has does not fit.
std::optional<Array> cast_on_device(const Context& context, const Array& array,
                                    const TypePtr& target) {
  if (same_type(*array.type, *target)) return array;
  const Selection all = Selection::run(0, array.length);
  if (casts_by_dictionary(array, *target) && array.children[0].length <= code_capacity(*target)) {
    if (auto values = cast_on_device(context, array.children[0], target->children[0].type)) {
      Array codes = integer_array(context, target, Encoding(context, array).find(context, all));
      codes.children.push_back(std::move(*values));
      return codes;
    }
  }
  const Type& from = value_type(*array.type);
  if (from.layout == Layout::null) return all_null(context, target, array.length);
  if (is_coded(*target)) {
    const auto values = cast_on_device(context.intermediate(), array, target->children.back().type);
    return values ? std::optional(encode_values(context, *values, target)) : std::nullopt;
  }
  const DeviceColumn source = device_column(context, array);
  if (target->layout != Layout::fixed || same_type(from, *target))
    return take_flat(context, source, all, target);
  return cast_numbers(context, source, target);
}

}  // namespace

Array cast(const Context& context, const Array& array, const TypePtr& target) {
  if (array.location == Location::host) return host_operators().cast(context, array, target);
  if (auto result = cast_on_device(context, array, target)) return std::move(*result);
  // A value did not fit, and the host's error names it.
  const Context inner = context.intermediate();
  return transferred(
      context, host_operators().cast(inner, transferred(inner, array, Location::host), target),
      Location::device);
}

}  // namespace rabbet::gpu
