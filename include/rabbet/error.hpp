#pragma once

#include <stdexcept>

namespace rabbet {

/// The base of everything that rabbet throws.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An argument, a hint or the data itself cannot be used.
struct ValueError : Error {
  using Error::Error;
};

/// A named column does not exist.
struct KeyError : Error {
  using Error::Error;
};

/// A column's type does not suit the operation, or the column it is compared with.
struct TypeError : Error {
  using Error::Error;
};

/// A value or a row count does not fit its type.
struct OverflowError : Error {
  using Error::Error;
};

/// The work needs more memory than its budget or the machine has.
struct MemoryError : Error {
  using Error::Error;
};

/// A file or an input stream failed.
struct IoError : Error {
  using Error::Error;
};

/// The caller's stop token ended the call.
struct Cancelled : Error {
  using Error::Error;
};

}  // namespace rabbet
