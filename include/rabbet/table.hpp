#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rabbet/buffer.hpp"
#include "rabbet/type.hpp"

namespace rabbet {

template <class R>
concept PrimitiveRange = std::ranges::contiguous_range<R> && std::ranges::sized_range<R> &&
    Primitive<std::ranges::range_value_t<R>>;

/// One chunk of a column: a view of Arrow buffers, plus an optional owner.
struct Array {
  TypePtr type;
  std::size_t length = 0;
  std::size_t offset = 0;
  /// As in Arrow's C interface. The validity buffer is null when no value is NULL; when it is
  /// there, some may be.
  std::vector<const void*> buffers;
  std::vector<Array> children;  ///< A dictionary array has one: its values.
  /// Keeps `buffers` alive; each child has its own. Results never share an array without one.
  Owner owner;
  Location location = Location::host;  ///< Of `buffers`; each child's is the same.

  /// Views a range, which must outlive every use. A `Buffer` is kept alive instead.
  template <PrimitiveRange R>
  static Array of(const R& values) {
    Array array{type_of<std::ranges::range_value_t<R>>(),
                std::ranges::size(values),
                0,
                {nullptr, std::ranges::data(values)},
                {},
                {}};
    if constexpr (requires { Owner(values.owner()); }) array.owner = values.owner();
    if constexpr (requires { Location{values.location()}; }) array.location = values.location();
    return array;
  }

  /// The values of a fixed-width array, or the codes of a dictionary array.
  template <class T>
  std::span<const T> values() const {
    return {static_cast<const T*>(buffers[1]) + offset, length};
  }

  /// A value of a string or binary array, in any of their layouts.
  std::string_view bytes(std::size_t row) const;

  /// Looks through dictionaries, runs and unions.
  bool is_null(std::size_t row) const;

  Array slice(std::size_t first, std::size_t count) const;
};

/// Arrays of one length: consecutive rows of a table.
struct Batch {
  std::size_t rows = 0;
  std::vector<Array> columns;

  Batch slice(std::size_t first, std::size_t count) const;
  Batch select(std::span<const std::size_t> positions) const;
};

/// The chunks of one column.
struct Column {
  TypePtr type;
  std::vector<Array> chunks;

  Column(TypePtr of_type, std::vector<Array> arrays)
      : type(std::move(of_type)), chunks(std::move(arrays)) {}
  Column(Array array) : type(array.type), chunks{std::move(array)} {}
  template <PrimitiveRange R>
  Column(const R& values) : Column(Array::of(values)) {}

  std::size_t rows() const;
};

struct Schema {
  std::vector<Field> fields;

  /// Throws `KeyError` if no column has this name, and `ValueError` if several do. Messages call
  /// the table `role`.
  std::size_t position(std::string_view name, std::string_view role = "the table") const;
  Schema select(std::span<const std::size_t> positions) const;
};

/// A schema and any number of batches. Copies share the data.
struct Table {
  Schema schema;
  std::vector<Batch> batches;

  /// Columns may be chunked differently. Throws `ValueError` if their lengths differ.
  static Table of(const std::vector<std::pair<std::string, Column>>& columns);

  std::size_t rows() const;
  Column column(std::size_t position) const;
  Column column(std::string_view name) const { return column(schema.position(name)); }
  Table select(std::span<const std::size_t> positions) const;
  Table slice(std::size_t first, std::size_t count) const;

  /// The same data without its owners, so that no result shares it. Keep this table meanwhile.
  Table borrowed() const;
};

/// Throws `ValueError` or `TypeError` unless the batch has the schema's columns, all of its length.
void check_batch(const Schema& schema, const Batch& batch);

/// A table that is read once, a batch at a time.
struct BatchStream {
  Schema schema;
  std::function<std::optional<Batch>()> next;  ///< Gives nothing after the last batch.
  /// Where the batches lie. A stream on the device selects the GPU, and as a streamed call's first
  /// input it has the result's batches left there.
  Location location = Location::host;

  /// Lets go of each batch as it is read.
  static BatchStream of(Table table);
  /// Reads all the batches that remain.
  Table collect();
};

}  // namespace rabbet
