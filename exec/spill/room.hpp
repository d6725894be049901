#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "exec/call.hpp"
#include "exec/spill/store.hpp"

namespace rabbet {

/// A fixed amount of memory, and the sizes that keep a call within it.
///
/// Rows move in *waves*: a few small batches, which the threads work on at once. A reserve covers
/// every wave that can be in flight. The rest is *spare*, for held rows and their tables.
class Room {
 public:
  /// Throws `MemoryError` if the call's limits leave too little to work in.
  explicit Room(Call& call);

  /// Its results count as working memory.
  const Engine& engine() const { return engine_; }
  const Operators& ops() const { return engine_.ops; }
  const Context& context() const { return engine_.context; }
  /// Its results are not counted: they are for the caller to keep.
  const Engine& outward() const { return outward_; }
  /// For making a whole table: it charges everything to the call's results. Its scratch is small.
  /// Host data is left to the CPU, as a whole column may not fit the GPU.
  const Engine& for_result() const { return for_result_; }
  /// As in `Resources`.
  void* callers_stream() const { return callers_stream_; }
  Store& store() const { return *store_; }

  std::size_t limit() const { return limit_; }
  std::size_t wave_size() const { return wave_size_; }  ///< In batches.
  std::size_t batch_bytes() const { return batch_bytes_; }
  std::size_t batch_rows(double row_bytes) const;
  /// The most spools that one input may be split into.
  std::size_t fan_out() const { return fan_out_; }
  std::size_t page_bytes() const { return page_bytes_; }

  std::size_t spare() const;
  /// What would be spare with every spool evicted.
  std::size_t most_spare() const { return spare() + store_->resident_bytes(); }
  /// Evicts spools if that makes so much spare. False if nothing would.
  bool make_spare(std::size_t bytes) const;
  /// Work of uncertain size may dip into the reserve while no wave is in flight. Afterwards, this
  /// throws `LimitReached` unless it has given that back.
  void check_reserve() const;
  /// How many parts to split rows into that need so many bytes to be worked on.
  std::size_t parts_for(std::size_t bytes) const;

  /// Keeps something alive for as long as any work here can point to it.
  void keep(Owner owner) const;

  /// Adds what was measured here to a plan.
  void report(Plan& plan) const;

 private:
  mutable std::vector<Owner> kept_;
  std::size_t limit_;
  void* callers_stream_;
  Engine engine_, outward_, for_result_;
  std::size_t wave_size_, batch_bytes_, fan_out_, page_bytes_, reserve_;
  std::unique_ptr<Store> store_;
};

}  // namespace rabbet
