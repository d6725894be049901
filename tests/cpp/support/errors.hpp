#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

#include "core/function_ref.hpp"
#include "rabbet/error.hpp"

namespace rabbet::test {

/// Whether `call` throws this kind of error, with each of `words` in its message.
template <class ErrorType>
testing::AssertionResult throws(FunctionRef<void()> call,
                                std::initializer_list<std::string_view> words = {}) {
  try {
    call();
  } catch (const ErrorType& error) {
    for (const std::string_view word : words) {
      if (std::string_view(error.what()).find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << "\"" << word << "\" is not in: " << error.what();
      }
    }
    return testing::AssertionSuccess() << error.what();
  } catch (const std::exception& error) {
    return testing::AssertionFailure() << "an error of another kind: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace rabbet::test
