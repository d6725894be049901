"""Arrays and tables on the GPU. Those of CuPy and PyTorch are tested where they are installed."""

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import rabbet
from rabbet import _core
from rabbet._sources.device import DeviceResult

CUDA = rabbet.backends()["cuda"]
needs_cuda = pytest.mark.skipif(not CUDA, reason=str(CUDA))


class Plain:
    """An array on the GPU of no known library."""

    def __init__(self, values):
        self._column = _core.read_column(pa.array(np.asarray(values)))
        self.streams = []

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream=None):
        self.streams.append(stream)
        return _core.values_to_dlpack(self._column)


def read_plain(result):
    assert isinstance(result, DeviceResult)
    return pa.chunked_array(_core.read_dlpack(result.__dlpack__())).to_numpy()


@pytest.fixture(params=["plain", "cupy", "torch"])
def library(request):
    """How to put values on the GPU, and how to fetch a result that must be there."""
    if request.param == "plain":
        return Plain, read_plain
    module = pytest.importorskip(request.param)
    if request.param == "cupy":
        return module.asarray, lambda result: result.get()

    def fetch(result):
        assert result.is_cuda
        return result.cpu().numpy()

    return lambda values: module.as_tensor(np.asarray(values), device="cuda"), fetch


@needs_cuda
@pytest.mark.parametrize("dtype", ["i1", "i4", "i8", "u1", "f2", "f8"])
def test_results_stay_on_the_device(library, dtype):
    put, fetch = library
    left, right = np.array([7, 3, 7, 9], dtype), np.array([3, 7])
    with rabbet.profile() as plans:
        rows = rabbet.join_indices(put(left), put(right), "left", order="left")
    assert plans[0].backend == "cuda"
    assert_array_equal(fetch(rows[0]), np.array([0, 1, 2, 3]), strict=True)
    assert_array_equal(fetch(rows[1]), np.array([1, 0, 1, -1]), strict=True)
    assert_array_equal(fetch(rabbet.distinct(put(left))), left[[0, 1, 3]], strict=True)


@needs_cuda
def test_the_first_input_decides_where_a_result_lies(library):
    put, fetch = library
    assert rabbet.isin(np.array([1, 2]), put([2, 3])).tolist() == [False, True]
    rows, _ = rabbet.join_indices(put([1, 2]), np.array([2, 3]), "semi")
    assert fetch(rows).tolist() == [1]
    mixed = rabbet.join_indices([np.array([1, 2]), put([5, 6])], [[2], [6]])
    assert [side.tolist() for side in mixed] == [[1], [0]]


@needs_cuda
def test_a_mask_is_a_boolean_array(library):
    put, fetch = library
    mask = rabbet.isin(put([1, 2, 3]), put([2]))
    if put is Plain:  # Only a library can read booleans.
        assert mask.__dlpack_device__() == (2, _core.device_id())
    else:
        assert_array_equal(fetch(mask), np.array([False, True, False]), strict=True)


@needs_cuda
def test_strided_arrays_of_a_library(library):
    put, fetch = library
    if put is Plain:
        pytest.skip("it has no slices")
    assert fetch(rabbet.distinct(put([1, 9, 1, 9, 2])[::2])).tolist() == [1, 2]


@needs_cuda
def test_the_producer_is_told_which_stream_to_order():
    values = Plain([1, 2])
    assert rabbet.join_size(values, [2]) == 1
    assert values.streams == [1]


@needs_cuda
def test_a_table_of_device_arrays_goes_through_arrows_device_interface():
    left = {"k": Plain([1, 2, 3]), "v": Plain([1.5, 2.5, 3.5])}
    right = pa.table({"k": [3, 4, 1], "name": ["c", "d", "a"]})
    result = rabbet.join(left, right, "k", how="full", order="left")
    expected = {"k": [1, 2, 3, 4], "v": [1.5, 2.5, 3.5, None], "name": ["a", None, "c", "d"]}
    assert not result.is_cpu
    assert pa.table(result).to_pydict() == expected
    again = rabbet.distinct(result)
    assert not again.is_cpu
    assert pa.table(again).to_pydict() == expected


@needs_cuda
def test_the_cpu_refuses_device_data():
    with pytest.raises(rabbet.ValueError, match="on the GPU"):
        rabbet.isin(Plain([1]), [1], backend="cpu")


def test_the_device_interface_carries_host_data_too():
    class DeviceOnly:
        def __arrow_c_device_array__(self, requested_schema=None):
            return pa.record_batch({"k": [1, 1, 2]}).__arrow_c_device_array__()

    result = rabbet.distinct(DeviceOnly())
    assert result.is_cpu
    capsules = result.__arrow_c_device_array__()
    assert pa.RecordBatch._import_from_c_device_capsule(*capsules).to_pydict() == {"k": [1, 2]}


class DeviceStream:
    """Offers nothing but the device stream of its source."""

    def __init__(self, source):
        self._source = source

    def __arrow_c_device_stream__(self, requested_schema=None):
        return self._source.__arrow_c_device_stream__()


def test_the_device_stream_carries_host_data_too():
    table = rabbet.distinct({"k": [1, 2, 2]})
    assert pa.table(rabbet.distinct(DeviceStream(table))).to_pydict() == {"k": [1, 2]}
    stream = rabbet.join_batches(DeviceStream(table), {"k": [2, 3]}, "k")
    assert stream.is_cpu
    assert pa.table(rabbet.distinct(DeviceStream(stream))).to_pydict() == {"k": [2]}
    with pytest.raises(NotImplementedError, match="stream"):
        table.__arrow_c_device_stream__(stream=1)


@needs_cuda
def test_a_device_stream_stays_on_the_device():
    table = rabbet.distinct({"k": Plain([1, 2, 2, 3])})

    def joined():
        return rabbet.join_batches(DeviceStream(table), {"k": [3, 2]}, "k", order="left")

    assert not joined().is_cpu
    assert pa.table(joined()).to_pydict() == {"k": [2, 3]}
    assert [batch.to_pydict() for batch in joined()] == [{"k": [2, 3]}]
    again = rabbet.distinct(DeviceStream(joined()))
    assert not again.is_cpu
    assert pa.table(again).to_pydict() == {"k": [2, 3]}
