#pragma once

// Lets a bound function take an `Input`, from a table or an index.

#include <optional>

#include "module.hpp"
#include "rabbet/index.hpp"

namespace rabbet::python {

/// To any function that does not know of indexes, this is its table.
struct IndexedTable : Table {
  explicit IndexedTable(const Index& of) : Table(of.table()), index(of) {}

  Index index;
};

/// Call it once `Table`, its base, is bound.
void bind_index(nb::module_& module);

}  // namespace rabbet::python

template <>
struct nanobind::detail::type_caster<rabbet::Input> {
  static constexpr auto Name = const_name("Table");
  template <class>
  using Cast = const rabbet::Input&;
  template <class>
  static constexpr bool can_cast() {
    return true;
  }

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    if (!isinstance<rabbet::Table>(source)) return false;
    table = inst_ptr<rabbet::Table>(source);
    indexed = isinstance<rabbet::python::IndexedTable>(source);
    return true;
  }

  operator const rabbet::Input&() {
    if (!indexed) return input.emplace(*table);
    return input.emplace(static_cast<const rabbet::python::IndexedTable*>(table)->index);
  }

  const rabbet::Table* table = nullptr;
  bool indexed = false;
  std::optional<rabbet::Input> input;
};
