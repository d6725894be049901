#pragma once

#include <cstddef>
#include <memory>

#include "module.hpp"
#include "rabbet/streams.hpp"

namespace rabbet::python {

/// A stream that Python, and any number of Arrow consumers, read in turn. It is read and dropped
/// without the GIL, which worker threads need to let go of Python's buffers.
class Stream {
 public:
  explicit Stream(BatchStream batches);

  const Schema& schema() const;
  /// Carries on from where any other reader has got to.
  BatchStream reader() const;
  void close() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A `Table` or a `Stream`.
StreamInput as_stream_input(nb::handle input);

std::size_t as_batch_rows(nb::handle value);

}  // namespace rabbet::python
