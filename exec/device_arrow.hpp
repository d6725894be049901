#pragma once

// What Arrow's device interface says beside each array.

#include "rabbet/arrow_device_abi.hpp"
#include "rabbet/buffer.hpp"

namespace rabbet {

/// Throws `TypeError` for a device that neither backend can read.
Location location_for(ArrowDeviceType type);

/// Checks where the data lies, and waits for its producer.
Location accept_device_array(const ArrowDeviceArray& source);

/// All but the array, for data that is complete.
ArrowDeviceArray blank_device_array(Location location);

}  // namespace rabbet
