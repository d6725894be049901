// Arrays on the GPU, to and from DLPack capsules.

#include "rabbet/device.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "module.hpp"
#include "rabbet/error.hpp"

namespace rabbet::python {
namespace {

using Tensor = nb::ndarray<nb::ro>;

struct Spelling {
  std::string_view format;  ///< Arrow's.
  nb::dlpack::dtype dtype;
};

constexpr nb::dlpack::dtype half{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16, 1};

const std::array<Spelling, 12> spellings{{
    {"b", nb::dtype<bool>()},
    {"c", nb::dtype<std::int8_t>()},
    {"s", nb::dtype<std::int16_t>()},
    {"i", nb::dtype<std::int32_t>()},
    {"l", nb::dtype<std::int64_t>()},
    {"C", nb::dtype<std::uint8_t>()},
    {"S", nb::dtype<std::uint16_t>()},
    {"I", nb::dtype<std::uint32_t>()},
    {"L", nb::dtype<std::uint64_t>()},
    {"e", half},
    {"f", nb::dtype<float>()},
    {"g", nb::dtype<double>()},
}};

Column read_dlpack(const Tensor& tensor) {
  const auto* found = std::ranges::find(spellings, tensor.dtype(), &Spelling::dtype);
  if (found == spellings.end() || found->format == "b") {
    throw TypeError("an array on the GPU must hold integers or IEEE floats; convert it");
  }
  if (tensor.ndim() != 1)
    throw TypeError("an array must have one dimension; give a list or dict of its columns");
  const bool aligned = reinterpret_cast<std::uintptr_t>(tensor.data()) % tensor.itemsize() == 0;
  if (!aligned || (tensor.size() > 1 && tensor.stride(0) != 1)) {
    throw TypeError("an array on the GPU must be contiguous and aligned; copy it");
  }
  if (tensor.device_type() == nb::device::cuda::value && tensor.device_id() != device_id()) {
    throw ValueError("the array is on CUDA device " + std::to_string(tensor.device_id()) +
                     ", but this process uses device " + std::to_string(device_id()));
  }
  return Array{make_type(found->format),         tensor.size(),   0, {nullptr, tensor.data()}, {},
               std::make_shared<Tensor>(tensor), Location::device};
}

template <class T>
nb::ndarray<> to_dlpack(const Buffer<T>& values, std::size_t size, nb::dlpack::dtype dtype) {
  const nb::capsule owner(new Owner(values.owner()),
                          [](void* held) noexcept { delete static_cast<Owner*>(held); });
  return {values.data(), {size}, owner, {}, dtype, nb::device::cuda::value, device_id()};
}

template <class Work>
auto without_gil(Work work) {
  const GilReleased others_run;
  return work();
}

nb::ndarray<> values_to_dlpack(const Column& column) {
  const auto* found = std::ranges::find(spellings, column.type->format, &Spelling::format);
  if (found == spellings.end())
    throw TypeError("DLPack cannot hold values of type " + to_string(*column.type));
  return to_dlpack(without_gil([&] { return dense_on_device(column); }), column.rows(),
                   found->dtype);
}

nb::ndarray<> rows_to_dlpack(const Buffer<RowId>& rows) {
  return to_dlpack(without_gil([&] { return signed_on_device(rows); }), rows.size(),
                   nb::dtype<std::int64_t>());
}

void bind_device(nb::module_& module) {
  module.def("device_id", device_id, WithoutGil());
  module.def("read_dlpack", read_dlpack);
  module.def("values_to_dlpack", values_to_dlpack);
  module.def("rows_to_dlpack", rows_to_dlpack);
}

const Area area(bind_device);

}  // namespace
}  // namespace rabbet::python
