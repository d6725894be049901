#include "cpu/aggregate/record.hpp"

#include <algorithm>
#include <utility>

namespace rabbet::cpu {
namespace {

Targets shifted(Targets targets, std::size_t offset) {
  for (std::byte*& first : targets.first) first += offset;
  return targets;
}

}  // namespace

std::size_t RecordLayout::add(TermSource source, Role role, AccumulatorPtr accumulator) {
  auto fed = std::ranges::find_if(sources_,
                                  [&](const Fed& each) { return each.source.reads_same(source); });
  if (fed == sources_.end()) fed = sources_.insert(fed, Fed{std::move(source)});
  const auto known = std::ranges::find(fed->members, role, &Member::role);
  if (known != fed->members.end()) return known->offset;
  const std::size_t offset = stride();
  const auto identity = accumulator->identity();
  identity_.insert(identity_.end(), identity.begin(), identity.end());
  fed->members.push_back({role, std::move(accumulator), offset});
  return offset;
}

void RecordLayout::scatter(const Selection& rows, RowId first, const Targets& targets) const {
  Values values;
  for (const auto& [source, members] : sources_) {
    source.read(rows, values);
    for (const Member& member : members)
      member.accumulator->scatter(values, first, shifted(targets, member.offset));
  }
}

void RecordLayout::add_runs(const Selection& rows, RowId first, std::span<const RowId> ends,
                            std::byte* records) const {
  Values values;
  for (const auto& [source, members] : sources_) {
    source.read(rows, values);
    for (const Member& member : members) {
      for (std::size_t run = 0, begin = 0; run < ends.size(); begin = ends[run++]) {
        member.accumulator->add_run(values, first, begin, ends[run],
                                    records + run * stride() + member.offset);
      }
    }
  }
}

// Each copy doubles the last, while what it reads is sure to be in the nearest cache.
void RecordLayout::clear(std::byte* records, std::size_t count) const {
  if (count == 0) return;
  std::ranges::copy(identity_, records);
  for (std::size_t done = 1, step = 0; done < count; done += step) {
    step = std::min({done, count - done, std::size_t{256}});
    std::copy_n(records, step * stride(), records + done * stride());
  }
}

void RecordLayout::merge(const std::byte* records, std::size_t count,
                         const Targets& targets) const {
  for (const Fed& fed : sources_) {
    for (const Member& member : fed.members) {
      member.accumulator->merge(records + member.offset, stride(), count,
                                shifted(targets, member.offset));
    }
  }
}

}  // namespace rabbet::cpu
