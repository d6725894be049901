#include <algorithm>
#include <optional>
#include <utility>

#include "core/layout.hpp"
#include "core/location.hpp"
#include "core/types.hpp"
#include "gpu/columns/encoding.hpp"
#include "gpu/columns/gather.hpp"
#include "gpu/columns/take.cuh"
#include "gpu/columns/transfer.hpp"
#include "gpu/process.hpp"
#include "gpu/rows.hpp"
#include "gpu/tables/equal_values.hpp"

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

class FlatGather final : public ColumnGather {
 public:
  FlatGather(const Context& context, Column column)
      : type_(column.type),
        wanted_(result_location(context, column)),
        source_(device_column(context, std::move(column))) {}

  Array take(const Context& context, const Selection& rows) const override {
    return transferred(context,
                       take_flat(making(context, Location::device, wanted_), source_, rows, type_),
                       wanted_);
  }

 private:
  TypePtr type_;
  Location wanted_;
  DeviceColumn source_;
};

/// The array itself if a result at `wanted` may point into it, and otherwise a copy.
Array owned_at(const Context& context, const Array& array, Location wanted) {
  if (array.location != wanted || is_owned(array)) return transferred(context, array, wanted);
  const auto copier = wanted == Location::host ? host_operators().gather(context, array)
                                               : make_gather(context, array, false);
  return copier->take(context, Selection::run(0, array.length));
}

/// For a column with one dictionary, which every result shares.
class CodeGather final : public ColumnGather {
 public:
  CodeGather(const Context& context, const Column& column)
      : type_(column.type),
        code_type_(make_type(type_->format)),
        dictionary_(
            owned_at(context, column.chunks[0].children[0], result_location(context, column))),
        codes_(device_column(context, codes_of(column))) {}

  Array take(const Context& context, const Selection& rows) const override {
    const Location wanted = dictionary_.location;
    Array array = take_flat(making(context, Location::device, wanted), codes_, rows, code_type_);
    check_codes(context, array, std::min(dictionary_.length, code_capacity(*type_)));
    array = transferred(context, std::move(array), wanted);
    array.type = type_;
    array.children.push_back(dictionary_);
    return array;
  }

 private:
  TypePtr type_, code_type_;
  Array dictionary_;
  DeviceColumn codes_;
};

Array with_dictionary(const Context& context, const TypePtr& type, const Buffer<RowId>& codes,
                      Array dictionary) {
  const Location wanted = dictionary.location;
  Array array = transferred(
      context, integer_array(making(context, Location::device, wanted), type, codes), wanted);
  array.children.push_back(std::move(dictionary));
  return array;
}

/// Merges the chunks' dictionaries. With `whole`, results share all the values if one array can
/// have them. Otherwise each gets those that it uses.
class DictionaryGather final : public ColumnGather {
 public:
  DictionaryGather(const Context& context, const Column& column, bool whole, bool compact)
      : type_(column.type), encoding_(context, column) {
    // Like an ordered dictionary itself, merging one cannot spill, and is outside a stream's limit.
    Context merging = context;
    if (compact && whole) merging.working = context.results;
    const Column& values = encoding_.values();
    if (whole || values.chunks.size() > 1) numbers_ = first_equal_rows(merging, values);
    values_ = make_gather(merging, values, compact);
    if (whole) share_values(merging);
  }

  Array take(const Context& context, const Selection& rows) const override {
    const Buffer<RowId> found = encoding_.find(context, rows);
    if (!numbers_.empty()) translate(found, numbers_.data());
    return shared_ ? with_dictionary(context, type_, found, *shared_)
                   : encode_rows(context, type_, found, *values_);
  }

 private:
  void share_values(const Context& context) {
    const Selection firsts = number_groups(context, numbers_, false).first_rows;
    if (firsts.size > code_capacity(*type_)) return;
    try {
      shared_ = values_->take(context, firsts);
    } catch (const ChunkTooLarge&) {
      return;
    }
    values_.reset();
    number_groups(context, numbers_, true);
  }

  TypePtr type_;
  Encoding encoding_;
  /// For each of the encoding's values, its code in `shared_`, or else the first row that has it.
  /// Empty if that is its own row.
  Buffer<RowId> numbers_;
  std::unique_ptr<ColumnGather> values_;
  std::optional<Array> shared_;
};

/// Neighbouring rows that come from one run stay one run.
class RunEndGather final : public ColumnGather {
 public:
  RunEndGather(const Context& context, const Column& column, bool compact)
      : type_(column.type),
        wanted_(result_location(context, column)),
        encoding_(context, column),
        values_(make_gather(context, encoding_.values(), compact)) {}

  Array take(const Context& context, const Selection& rows) const override {
    const Buffer<RowId> runs = encoding_.find(context, rows);
    const auto [ends, lasts] =
        run_ends_of(making(context, Location::device, wanted_), *type_, runs);
    return run_end_array(
        type_, rows.size, transferred(context, ends, wanted_),
        values_->take(context, pick_rows(context, Selection::list(runs, rows.may_miss), lasts)));
  }

 private:
  TypePtr type_;
  Location wanted_;
  Encoding encoding_;
  std::unique_ptr<ColumnGather> values_;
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

/// A few rows on the host may come with more values than the device has room for.
Column without_unused_values(const Context& context, Column column) {
  for (Array& chunk : column.chunks) {
    if (is_on_device(chunk) || chunk.children[0].length <= chunk.length) continue;
    chunk = host_operators()
                .compact_gather(context, chunk)
                ->take(context, Selection::run(0, chunk.length));
  }
  return column;
}

}  // namespace

std::unique_ptr<ColumnGather> make_gather(const Context& context, Column column, bool compact) {
  const Type& type = *column.type;
  const bool whole = !compact || type.ordered;
  const auto dictionaries = type.layout == Layout::dictionary
                                ? std::optional(addressable_dictionaries(column).values)
                                : std::nullopt;
  if (dictionaries && whole && dictionaries->chunks.size() == 1)
    return std::make_unique<CodeGather>(context, column);
  if (is_nested(type)) return std::make_unique<HostGather>(context, column, compact);
  if (type.layout == Layout::run_end)
    return std::make_unique<RunEndGather>(context, column, compact);
  if (!dictionaries) return std::make_unique<FlatGather>(context, std::move(column));
  if (!whole && dictionaries->rows() > column.rows())
    column = without_unused_values(context.intermediate(), std::move(column));
  return std::make_unique<DictionaryGather>(context, column, whole, compact);
}

Array encode_rows(const Context& context, const TypePtr& type, const Buffer<RowId>& rows,
                  const ColumnGather& values) {
  const Selection used = renumber(context, rows);
  check_fits(*type, used.size, code_capacity(*type));
  return with_dictionary(context, type, rows, values.take(context, used));
}

}  // namespace rabbet::gpu
