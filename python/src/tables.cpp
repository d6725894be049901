// Tables and columns, to and from anything that speaks Arrow.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "capsules.hpp"
#include "input.hpp"
#include "on_host.hpp"
#include "rabbet/arrow.hpp"
#include "rabbet/device.hpp"
#include "streams.hpp"

namespace rabbet::python {
namespace {

using namespace nb::literals;
using Positions = std::vector<std::size_t>;

/// pyarrow's `is_cpu` is the only sign, short of asking, that a host export would fail or copy.
/// The class is asked first, since Polars takes microseconds to say that an object lacks a name.
bool prefers_export(nb::handle producer, const char* device_method) {
  return nb::hasattr(producer.attr("__class__"), device_method) &&
         (nb::getattr(producer, "is_cpu", nb::none()).is(nb::bool_(false)) ||
          !(nb::hasattr(producer, "__arrow_c_stream__") ||
            nb::hasattr(producer, "__arrow_c_array__")));
}

template <class Structure, class Import>
auto read_stream(nb::handle capsule, Import import) {
  auto* stream = unpack<Structure>(capsule);
  // The producer may compute its batches on threads that run Python code.
  const GilReleased others_run;
  return import(stream);
}

/// Calls `import` with a stream, or with a schema and an array, whichever `producer` offers. A
/// stream's capsule may stand for it, which saves asking.
template <class Import>
auto read_arrow(nb::handle producer, Import import) {
  if (nb::isinstance<nb::capsule>(producer)) return read_stream<ArrowArrayStream>(producer, import);
  if (prefers_export(producer, "__arrow_c_device_stream__")) {
    return read_stream<ArrowDeviceArrayStream>(producer.attr("__arrow_c_device_stream__")(),
                                               import);
  }
  if (prefers_export(producer, "__arrow_c_device_array__")) {
    const nb::object capsules = producer.attr("__arrow_c_device_array__")();
    return import(unpack<ArrowSchema>(capsules[0]), unpack<ArrowDeviceArray>(capsules[1]));
  }
  if (const nb::object open = nb::getattr(producer, "__arrow_c_stream__", nb::none());
      !open.is_none()) {
    return read_stream<ArrowArrayStream>(open(), import);
  }
  const nb::object capsules = producer.attr("__arrow_c_array__")();
  return import(unpack<ArrowSchema>(capsules[0]), unpack<ArrowArray>(capsules[1]));
}

bool holds_rows(const ArrowSchema* schema, const void* /*array*/) {
  return schema->release != nullptr && schema->format != nullptr &&
         std::string_view(schema->format) == "+s";
}

template <class Structure>
bool holds_rows(Structure* stream) {
  ArrowSchema schema{};
  // The import meets the same failure, and reports it.
  if (stream->release == nullptr || stream->get_schema(stream, &schema) != 0) return true;
  const bool rows = holds_rows(&schema, nullptr);
  if (schema.release != nullptr) schema.release(&schema);
  return rows;
}

Table read_table(nb::handle producer) {
  return read_arrow(producer, [](auto*... data) { return import_table(data...); });
}

Column read_column(nb::handle producer) {
  return read_arrow(producer, [](auto*... data) { return import_column(data...); });
}

/// A stream of rows, still unread; or a table, and whether it is only an array under the name
/// "key".
std::pair<std::variant<Table, Stream>, bool> open_arrow(nb::handle producer) {
  return read_arrow(producer, [](auto*... data) -> decltype(open_arrow(producer)) {
    if (!holds_rows(data...)) return {Table::of({{"key", import_column(data...)}}), true};
    if constexpr (sizeof...(data) == 1) {
      return {Stream(import_stream(data...)), false};
    } else {
      return {import_table(data...), false};
    }
  });
}

template <class Data, void (*Export)(Data, ArrowArrayStream*)>
nb::capsule stream_capsule(const Data& data, nb::handle /*requested_schema*/) {
  nb::capsule capsule = empty_capsule<ArrowArrayStream>();
  Export(on_host(data), unpack<ArrowArrayStream>(capsule));
  return capsule;
}

auto device_capsules(const Table& table) {
  std::pair capsules(empty_capsule<ArrowSchema>(), empty_capsule<ArrowDeviceArray>());
  export_table(table, unpack<ArrowSchema>(capsules.first),
               unpack<ArrowDeviceArray>(capsules.second));
  return capsules;
}

nb::capsule device_stream_capsule(const Table& table) {
  nb::capsule capsule = empty_capsule<ArrowDeviceArrayStream>();
  export_table(table, unpack<ArrowDeviceArrayStream>(capsule));
  return capsule;
}

nb::capsule schema_capsule(const Table& table) {
  nb::capsule capsule = empty_capsule<ArrowSchema>();
  export_schema(table.schema, unpack<ArrowSchema>(capsule));
  return capsule;
}

std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.schema.fields.size());
  for (const Field& field : table.schema.fields) names.push_back(field.name);
  return names;
}

/// A table whose columns are all of the `null` type, which takes no memory.
Table blank(const std::vector<std::string>& names, std::size_t rows) {
  const TypePtr type = make_type("n");
  Table table;
  for (const std::string& name : names) table.schema.fields.push_back({name, type});
  table.batches.push_back({rows, std::vector(names.size(), Array{type, rows})});
  return table;
}

/// Puts the columns of `table` at `positions` among `names`, and blank ones in between.
Table padded(const Table& table, const std::vector<std::string>& names,
             const Positions& positions) {
  Table wide = blank(names, table.rows());
  const Batch blanks = std::move(wide.batches.back());
  wide.batches.clear();
  for (std::size_t i = 0; i < positions.size(); ++i) {
    wide.schema.fields.at(positions[i]) = table.schema.fields.at(i);
  }
  for (const Batch& batch : table.batches) {
    Batch& out = wide.batches.emplace_back(blanks.slice(0, batch.rows));
    for (std::size_t i = 0; i < positions.size(); ++i) out.columns[positions[i]] = batch.columns[i];
  }
  return wide;
}

/// Like `Table::borrowed`, for some columns only.
Table borrowing(Table table, const Positions& positions) {
  Table borrowed = table.borrowed();
  for (std::size_t i = 0; i < table.batches.size(); ++i) {
    for (const std::size_t position : positions) {
      table.batches[i].columns.at(position) = std::move(borrowed.batches[i].columns.at(position));
    }
  }
  return table;
}

Table with_schema_of(Table table, const Table& model) {
  if (!std::ranges::equal(
          table.schema.fields, model.schema.fields,
          [](const Field& a, const Field& b) { return same_type(*a.type, *b.type); })) {
    throw TypeError("the columns of a table do not have the types that it declares");
  }
  table.schema = model.schema;
  return table;
}

/// Declares the dictionaries of these columns ordered.
Table with_order(Table table, const Positions& positions) {
  for (const std::size_t position : positions) {
    TypePtr& type = table.schema.fields.at(position).type;
    type = dictionary_type(make_type(type->format), type->children.at(0).type, true);
    for (Batch& batch : table.batches) batch.columns[position].type = type;
  }
  return table;
}

bool has_nulls(const Column& column) {
  return std::ranges::any_of(on_host(column).chunks, [](const Array& chunk) {
    if (!chunk.buffers.empty() && chunk.buffers[0] == nullptr && chunk.children.empty()) {
      return false;
    }
    for (std::size_t row = 0; row < chunk.length; ++row) {
      if (chunk.is_null(row)) return true;
    }
    return false;
  });
}

/// Arrow's format string; empty for a type that this does not describe in full.
std::string plain_format(const Column& column) {
  const Type& type = *column.type;
  return type.children.empty() && type.extension.empty() ? type.format : "";
}

bool has_nested(const Table& table) {
  return std::ranges::any_of(table.schema.fields, [](const Field& field) {
    const Type& type = *field.type;
    return !(type.id == TypeId::dictionary ? *type.children[0].type : type).children.empty();
  });
}

void bind_tables(nb::module_& module) {
  nb::class_<Column>(module, "Column")
      .def("__arrow_c_stream__", stream_capsule<Column, export_column>,
           "requested_schema"_a = nb::none())
      .def("__len__", &Column::rows)
      .def_prop_ro("type", [](const Column& column) { return to_string(*column.type); })
      .def_prop_ro("format", plain_format)
      .def("has_nulls", has_nulls);
  nb::class_<Table>(module, "Table")
      .def("__arrow_c_stream__", stream_capsule<Table, export_table>,
           "requested_schema"_a = nb::none())
      .def("__arrow_c_schema__", schema_capsule)
      .def("device_capsules", device_capsules)
      .def("device_stream_capsule", device_stream_capsule)
      .def_prop_ro("is_cpu",
                   [](const Table& table) { return location_of(table) == Location::host; })
      .def("__len__", &Table::rows)
      .def_prop_ro("names", names_of)
      .def("has_nested", has_nested)
      .def("position",
           [](const Table& table, const std::string& name) { return table.schema.position(name); })
      .def("column", [](const Table& table, std::size_t at) { return table.column(at); })
      .def("select", [](const Table& table, const Positions& at) { return table.select(at); })
      .def("with_order", with_order)
      .def("padded", padded)
      .def("borrowing", borrowing, nb::keep_alive<0, 1>())
      .def("with_schema_of", with_schema_of);
  bind_index(module);
  module.def("read_table", read_table);
  module.def("read_column", read_column);
  module.def("open_arrow", open_arrow);
  module.def("blank", blank);
  module.def("table_of",
             [](const std::vector<std::string>& names, const std::vector<Column*>& columns) {
               std::vector<std::pair<std::string, Column>> named;
               named.reserve(names.size());
               for (std::size_t i = 0; i < names.size(); ++i)
                 named.emplace_back(names[i], *columns.at(i));
               return Table::of(named);
             });
}

const Area area(bind_tables);

}  // namespace
}  // namespace rabbet::python
