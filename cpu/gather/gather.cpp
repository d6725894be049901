#include "cpu/gather/gather.hpp"

#include "core/layout.hpp"
#include "cpu/gather/layout_gather.hpp"

namespace rabbet::cpu {

GatherPtr make_layout_gather(const Context& context, Column column, Dictionaries dictionaries) {
  for (const Array& chunk : column.chunks) require_host(chunk);
  switch (column.type->layout) {
    case Layout::bytes: return make_bytes_gather(std::move(column));
    case Layout::view: return make_view_gather(std::move(column), false);
    case Layout::dictionary:
      return make_dictionary_gather(context, std::move(column), dictionaries);
    case Layout::list:
    case Layout::list_view:
    case Layout::fixed_list: return make_list_gather(context, std::move(column), dictionaries);
    case Layout::structure:
    case Layout::sparse_union:
    case Layout::dense_union: return make_record_gather(context, std::move(column), dictionaries);
    case Layout::run_end: return make_run_end_gather(context, std::move(column), dictionaries);
    default: return make_flat_gather(std::move(column));
  }
}

GatherPtr make_result_gather(const Context& context, Column column) {
  // What is kept in working memory, or streamed, must hold no more than its own size.
  if (column.type->layout != Layout::view || context.results == context.working) {
    return make_layout_gather(context, std::move(column), Dictionaries::whole);
  }
  for (const Array& chunk : column.chunks) require_host(chunk);
  return make_view_gather(std::move(column), true);
}

std::unique_ptr<ColumnGather> make_gather(const Context& context, Column column,
                                          Dictionaries dictionaries) {
  if (dictionaries == Dictionaries::whole) return make_result_gather(context, std::move(column));
  return make_layout_gather(context, std::move(column), dictionaries);
}

Array null_array(const Context& context, const TypePtr& type, std::size_t rows) {
  Ranges missing(context, 1);
  missing.add_missing(rows);
  return make_layout_gather(context, Column(type, {}), Dictionaries::whole)->copy(context, missing);
}

}  // namespace rabbet::cpu
