// Streams, to and from anything that speaks Arrow.

#include "streams.hpp"

#include <nanobind/stl/optional.h>

#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "arguments.hpp"
#include "capsules.hpp"
#include "rabbet/arrow.hpp"
#include "rabbet/device.hpp"

namespace rabbet::python {
namespace {

using namespace nb::literals;

/// Lets go of the GIL if this thread has it. Arrow's consumers may call either way.
class GilAbsent {
 public:
  GilAbsent() {
    if (nb::is_alive() && PyGILState_Check() != 0) released_.emplace();
  }

 private:
  std::optional<GilReleased> released_;
};

std::string describe(const nb::python_error& error) {
  const GilHeld gil;
  return nb::repr(error.value()).c_str();
}

/// Arrow's C interface passes on only a message, so a Ctrl-C is raised again behind the error.
BatchStream for_export(BatchStream batches) {
  batches.next = [next = std::move(batches.next)] {
    try {
      return next();
    } catch (const nb::python_error& error) {
      const GilHeld gil;
      if (!error.matches(PyExc_KeyboardInterrupt)) throw IoError(describe(error));
      PyErr_SetInterrupt();
      throw Cancelled("the stream was interrupted");
    }
  };
  return batches;
}

nb::capsule stream_capsule(const Stream& stream, nb::handle /*requested_schema*/) {
  nb::capsule capsule = empty_capsule<ArrowArrayStream>();
  export_stream(copy_to(Location::host, for_export(stream.reader())),
                unpack<ArrowArrayStream>(capsule));
  return capsule;
}

nb::capsule device_stream_capsule(const Stream& stream) {
  nb::capsule capsule = empty_capsule<ArrowDeviceArrayStream>();
  export_stream(for_export(stream.reader()), unpack<ArrowDeviceArrayStream>(capsule));
  return capsule;
}

std::optional<Table> next_batch(const Stream& stream) {
  const BatchStream reader = stream.reader();
  std::optional<Batch> batch = reader.next();
  if (!batch) return std::nullopt;
  return Table{reader.schema, {std::move(*batch)}};
}

/// `pull` gives one Arrow record batch for each call, and then None. Its exceptions pass unchanged.
Stream pulled_stream(const Table& model, nb::handle pull) {
  const auto next = [pull = share(pull), schema = model.schema]() -> std::optional<Batch> {
    if (!nb::is_alive()) throw Cancelled("Python is exiting");
    const GilHeld gil;
    const nb::object batch = nb::handle(pull.get())();
    if (batch.is_none()) return std::nullopt;
    const nb::object capsules = batch.attr("__arrow_c_array__")();
    Table table = import_table(unpack<ArrowSchema>(capsules[0]), unpack<ArrowArray>(capsules[1]));
    check_batch(schema, table.batches.at(0));
    return std::move(table.batches[0]);
  };
  return Stream({model.schema, next});
}

/// The whole stream if that is small beside the limit, and else a stream with the same rows.
nb::object read_small(const Stream& stream, const RunOptions& run) {
  StreamInput input = [&] {
    const GilReleased others_run;
    return read_if_small(stream.reader(), run.resources);
  }();
  if (Table* table = std::get_if<Table>(&input.rows)) return nb::cast(std::move(*table));
  return nb::cast(Stream(std::get<BatchStream>(std::move(input.rows))));
}

void bind_streams(nb::module_& module) {
  nb::class_<Stream>(module, "Stream")
      .def("__arrow_c_stream__", stream_capsule, "requested_schema"_a = nb::none())
      .def("device_stream_capsule", device_stream_capsule)
      .def_prop_ro("is_cpu",
                   [](const Stream& stream) { return stream.reader().location == Location::host; })
      .def_prop_ro("model", [](const Stream& stream) { return Table{stream.schema()}; })
      .def("next", next_batch)
      .def(
          "collect", [](const Stream& stream) { return stream.reader().collect(); }, WithoutGil())
      .def("read_if_small", read_small)
      .def("close", &Stream::close);
  module.def("pulled_stream", pulled_stream);
}

const Area area(bind_streams);

}  // namespace

struct Stream::State {
  explicit State(BatchStream source) : batches(std::move(source)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { close(); }

  std::optional<Batch> next() {
    const GilAbsent others_run;
    const std::lock_guard lock(mutex);
    if (!batches.next) throw ValueError("the stream is closed");
    try {
      return batches.next();
    } catch (const nb::python_error& error) {
      // Python's exception can be raised only once, and keeping it would keep its frames alive.
      const std::string cause = describe(error);
      batches.next = [cause]() -> std::optional<Batch> {
        throw IoError("the stream has ended with " + cause);
      };
      throw;
    }
  }

  void close() {
    const GilAbsent others_run;
    const std::lock_guard lock(mutex);
    batches.next = nullptr;
  }

  std::mutex mutex;
  BatchStream batches;
};

Stream::Stream(BatchStream batches) : state_(std::make_shared<State>(std::move(batches))) {}

const Schema& Stream::schema() const { return state_->batches.schema; }

BatchStream Stream::reader() const {
  return {schema(), [state = state_] { return state->next(); }, state_->batches.location};
}

void Stream::close() const { state_->close(); }

// A table may view memory that only its Python object keeps alive.
StreamInput as_stream_input(nb::handle input) {
  if (nb::isinstance<Stream>(input)) return nb::cast<const Stream&>(input).reader();
  StreamInput table = nb::cast<const Table&>(input);
  table.owner = share(input);
  return table;
}

std::size_t as_batch_rows(nb::handle value) { return as_count(value, "batch_rows", 1); }

}  // namespace rabbet::python
