#pragma once

#include <memory>
#include <utility>

#include "cpu/gather/bitmaps.hpp"
#include "cpu/gather/gather.hpp"
#include "cpu/gather/output.hpp"
#include "cpu/gather/ranges.hpp"
#include "cpu/gather/source.hpp"

namespace rabbet::cpu {

/// The gather of one layout. Each can copy ranges, which is how runs and the children of nested
/// types are asked for. Those that have a quicker way for scattered rows override `pick` too.
class LayoutGather : public ColumnGather {
 public:
  explicit LayoutGather(Column column) : source_(std::move(column)), nulls_(source_, 0) {}
  LayoutGather(const LayoutGather&) = delete;
  LayoutGather& operator=(const LayoutGather&) = delete;

  Array take(const Context& context, const Selection& rows) const final {
    if (rows.size > 0 && !rows.is_run() && source_.rows() > 0) return pick(context, rows);
    return LayoutGather::pick(context, rows);
  }

  virtual Array copy(const Context& context, const Ranges& rows) const = 0;

  const Source& source() const { return source_; }

 protected:
  /// `rows` is a list, and the source has rows.
  virtual Array pick(const Context& context, const Selection& rows) const {
    return copy(context, source_.ranges_of(context, rows));
  }

  const Source source_;
  const BitSource nulls_;
};

using GatherPtr = std::unique_ptr<LayoutGather>;

GatherPtr make_layout_gather(const Context& context, Column column, Dictionaries dictionaries);
/// For a top-level column, with whole dictionaries. Views may share their values with the source.
GatherPtr make_result_gather(const Context& context, Column column);

// One for each family of layouts.
GatherPtr make_flat_gather(Column column);
GatherPtr make_bytes_gather(Column column);
GatherPtr make_view_gather(Column column, bool may_share);
GatherPtr make_dictionary_gather(const Context& context, Column column, Dictionaries dictionaries);
GatherPtr make_list_gather(const Context& context, Column column, Dictionaries dictionaries);
GatherPtr make_record_gather(const Context& context, Column column, Dictionaries dictionaries);
GatherPtr make_run_end_gather(const Context& context, Column column, Dictionaries dictionaries);

}  // namespace rabbet::cpu
