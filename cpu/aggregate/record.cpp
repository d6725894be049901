#include "cpu/aggregate/record.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace rabbet::cpu {
namespace {

constexpr std::size_t line_bytes = 64;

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
  const auto identity = accumulator->identity();
  const std::size_t offset = std::exchange(used_bytes_, used_bytes_ + identity.size());
  identity_.resize(used_bytes_ < line_bytes ? std::bit_ceil(used_bytes_) : used_bytes_);
  std::ranges::copy(identity, &identity_[offset]);
  ++members_;
  fed->members.push_back({role, std::move(accumulator), offset});
  return offset;
}

void RecordLayout::scatter(const Selection& rows, RowId first, const Targets& targets) const {
  if (targets.distant && members_ > 1) return scatter_in_steps(rows, first, targets);
  Values values;
  for (const auto& [source, members] : sources_) {
    source.read(rows, values);
    for (const Member& member : members)
      member.accumulator->scatter(values, first, shifted(targets, member.offset));
  }
}

// So few rows at a time that their records stay in the nearest cache from one state to the next.
// Meanwhile each state's turn asks for a share of the next rows' records.
void RecordLayout::scatter_in_steps(const Selection& rows, RowId first,
                                    const Targets& targets) const {
  constexpr std::size_t step = 128;
  const std::size_t bytes = stride(), share = ceil_div(step, members_);
  std::size_t asked = 0;
  const auto ask = [&](std::size_t count) {
    for (const std::size_t end = std::min(asked + count, rows.size); asked < end; ++asked) {
      const std::byte* record = targets.first[0] + targets.ids[asked] * bytes;
      __builtin_prefetch(record);
      if (bytes > line_bytes) __builtin_prefetch(record + bytes - 1);
    }
  };
  ask(step);
  Values values;
  for (std::size_t done = 0; done < rows.size; done += step) {
    const Selection some = rows.slice(done, std::min(step, rows.size - done));
    for (const auto& [source, members] : sources_) {
      source.read(some, values);
      for (const Member& member : members) {
        ask(share);
        member.accumulator->scatter(
            values, static_cast<RowId>(first + done),
            Targets::of(targets.first[0] + member.offset, bytes, targets.ids + done));
      }
    }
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
