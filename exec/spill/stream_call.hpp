#pragma once

#include <functional>

#include "exec/spill/room.hpp"

namespace rabbet {

/// An operation that is ready to run within a room.
class StreamedWork {
 public:
  virtual ~StreamedWork() = default;

  virtual Schema schema() const = 0;
  virtual Generator<Batch> rows(std::size_t most_rows) = 0;
  /// What ran.
  virtual Plan plan() const = 0;
};

using MakeWork = FunctionRef<std::unique_ptr<StreamedWork>(const Room&)>;

/// A call that lasts for as long as its result is read.
BatchStream stream_call(const Hints& hints, const Resources& resources, Locations inputs,
                        std::size_t batch_rows, MakeWork make);

/// Runs the work to its end.
Result collect_call(Call& call, MakeWork make);

}  // namespace rabbet
