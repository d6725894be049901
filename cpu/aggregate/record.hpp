#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cpu/aggregate/accumulator.hpp"
#include "cpu/aggregate/term_source.hpp"

namespace rabbet::cpu {

/// A record for each group.
struct Records {
  Buffer<std::byte> bytes;
  std::size_t stride = 0;

  std::byte* operator[](std::size_t group) const { return bytes.data() + group * stride; }

  template <class State>
  const State& state(std::size_t group, std::size_t offset) const {
    return *reinterpret_cast<const State*>((*this)[group] + offset);
  }
};

/// The states of one group, side by side so that a row misses the cache once for all of them. Each
/// column is read once, however many states it feeds.
class RecordLayout {
 public:
  /// What a state holds. One of each serves every aggregate of a source.
  enum class Role : std::uint8_t { count, sum, least, greatest };

  /// Returns the state's offset in a record.
  std::size_t add(TermSource source, Role role, AccumulatorPtr accumulator);

  /// A record of up to a cache line lies within one.
  std::size_t stride() const { return identity_.size(); }

  // These take at most `block_rows` rows, which the states know by numbers from `first`.

  void scatter(const Selection& rows, RowId first, const Targets& targets) const;
  /// Adds the rows up to each of `ends` to consecutive records.
  void add_runs(const Selection& rows, RowId first, std::span<const RowId> ends,
                std::byte* records) const;

  void clear(std::byte* records, std::size_t count) const;
  void merge(const std::byte* records, std::size_t count, const Targets& targets) const;

 private:
  struct Member {
    Role role;
    AccumulatorPtr accumulator;
    std::size_t offset;
  };
  struct Fed {
    TermSource source;
    std::vector<Member> members = {};
  };

  void scatter_in_steps(const Selection& rows, RowId first, const Targets& targets) const;

  std::vector<Fed> sources_;
  std::size_t members_ = 0, used_bytes_ = 0;
  std::vector<std::byte> identity_;
};

}  // namespace rabbet::cpu
