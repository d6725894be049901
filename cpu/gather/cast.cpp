#include "cpu/gather/cast.hpp"

#include <algorithm>

#include "core/codes.hpp"
#include "cpu/gather/bitmaps.hpp"
#include "cpu/gather/cast_numbers.hpp"
#include "cpu/gather/gather.hpp"
#include "cpu/gather/pieces.hpp"
#include "cpu/gather/value_set.hpp"

namespace rabbet::cpu {
namespace {

/// The array's own validity, from bit 0.
Bitmap copy_validity(const Context& context, const Array& array) {
  const Source source(array);
  return BitSource(source, 0).validity(context,
                                       source.ranges_of(context, Selection::run(0, array.length)));
}

Array take(const Context& context, const Array& values, const Selection& rows) {
  return make_gather(context, values)->take(context, rows);
}

Array cast_plain(const Context& context, const Array& array, const TypePtr& target) {
  const Bitmap validity = copy_validity(context, array);
  if (target->layout == Layout::fixed) {
    return owning_array(target, array.length, validity,
                        cast_numbers(context, array, validity, *target));
  }
  const auto pieces = context.allocate<Piece>(array.length);
  for (std::size_t i = 0; i < array.length; ++i) {
    const std::string_view value = is_valid(validity.data(), i) ? array.bytes(i) : "";
    pieces[i] = {value.data(), value.size(), value.size()};
  }
  return array_of_pieces(context, target, pieces, validity);
}

/// With `no_row` for NULL.
Buffer<std::uint64_t> codes_of(const Context& context, const Array& array) {
  const auto codes = context.allocate<std::uint64_t>(array.length);
  read_codes(array, 0, no_row, codes);
  return codes;
}

/// Undoes one level of dictionary or run-end encoding.
Array decode(const Context& context, const Array& array) {
  const Array& values = array.children.back();
  if (values.length > max_rows) throw OverflowError("an encoded array has too many values to cast");
  const auto rows = context.allocate<RowId>(array.length);
  const void* validity = validity_of(array);
  if (array.type->id == TypeId::dictionary) {
    std::ranges::copy(codes_of(context, array), rows.data());
  } else {
    for (std::size_t i = 0, run = run_at(array, 0); i < array.length; ++i) {
      run += i == run_end(array, run);
      rows[i] = static_cast<RowId>(run);
    }
  }
  return take(context, values, Selection::list(rows, validity != nullptr));
}

/// An array of `type` whose one buffer holds `value(i)`, in integers of the type's width.
template <class Value>
Array integers(const Context& context, const TypePtr& type, std::size_t count,
               const Bitmap& validity, Value value) {
  return with_unsigned(type->width, [&]<class T>(T) {
    const auto out = allocate<T>(context.results, count);
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = is_valid(validity.data(), i) ? static_cast<T>(value(i)) : 0;
    }
    return owning_array(type, count, validity, out);
  });
}

/// NULL stays out of the dictionary, where pandas would refuse it.
Array encode_dictionary(const Context& context, const Array& values, const TypePtr& target) {
  ValueSet set(context);
  const Buffer<RowId> numbers = set.add(values), firsts = set.first_rows();
  const RowId null = set.null_number();
  const auto present = [&](std::size_t i) { return numbers[i] != null; };
  const Bitmap validity = as_validity(make_bitmap(context, values.length, present), values.length);
  Array array = integers(context, target, values.length, validity,
                         [&](std::size_t i) { return numbers[i] - (numbers[i] > null); });
  const std::size_t size = firsts.size() - (null != no_row);
  if (null != no_row) std::copy(&firsts[null] + 1, firsts.end(), &firsts[null]);
  check_codes(*target, size);
  array.children.push_back(take(context, values, Selection::sorted(firsts.slice(0, size))));
  return array;
}

Array encode_runs(const Context& context, const Array& values, const TypePtr& target) {
  const TypePtr& end_type = target->children[0].type;
  check_offset(*target, end_type->width, values.length);
  const auto lasts = context.allocate<RowId>(values.length);
  const auto numbers = ValueSet(context).add(values);
  std::size_t runs = 0;
  for (RowId i = 0; i < values.length; ++i) {
    if (i + 1 == values.length || numbers[i] != numbers[i + 1]) lasts[runs++] = i;
  }
  Array array = owning_array(target, values.length);
  array.children = {
      integers(context, end_type, runs, {}, [&](std::size_t run) { return lasts[run] + 1; }),
      take(context, values, Selection::sorted(lasts.slice(0, runs)))};
  return array;
}

/// Keeps the dictionary, with its order and its unused values.
Array recode(const Context& context, const Array& array, const TypePtr& target) {
  check_codes(*target, array.children[0].length);
  Array values = cast(context, array.children[0], target->children[0].type);
  const auto codes = codes_of(context, array);
  Array result = integers(context, target, array.length, copy_validity(context, array),
                          [&](std::size_t i) { return codes[i]; });
  result.children.push_back(std::move(values));
  return result;
}

void cast_in_parts(const Context& context, const Array& array, Column& out) {
  try {
    out.chunks.push_back(cast(context, array, out.type));
  } catch (const ChunkTooLarge&) {
    if (array.length < 2) throw;
    const std::size_t half = array.length / 2;
    cast_in_parts(context, array.slice(0, half), out);
    cast_in_parts(context, array.slice(half, array.length - half), out);
  }
}

}  // namespace

Array cast(const Context& context, const Array& array, const TypePtr& target) {
  const Type& type = *array.type;
  if (same_type(type, *target)) return array;
  require_host(array);
  if (type.id == TypeId::null) return null_array(context, target, array.length);
  const Context inner = context.intermediate();
  if (is_encoded(type) && is_encoded(*target) && casts_by_dictionary(array, *target)) {
    try {
      return recode(context, array, target);
    } catch (const OverflowError&) {
      // The values that do not fit may be ones that no row uses.
    }
  }
  if (is_encoded(type)) {
    const bool last_step = same_type(*type.children.back().type, *target);
    return cast(context, decode(last_step ? context : inner, array), target);
  }
  if (!is_encoded(*target)) return cast_plain(context, array, target);
  const Array values = cast(inner, array, target->children.back().type);
  return target->id == TypeId::dictionary ? encode_dictionary(context, values, target)
                                          : encode_runs(context, values, target);
}

Column cast(const Context& context, const Column& column, const TypePtr& target) {
  Column result(target, {});
  for (const Array& chunk : column.chunks) cast_in_parts(context, chunk, result);
  return result;
}

}  // namespace rabbet::cpu
