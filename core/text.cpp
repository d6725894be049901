#include "core/text.hpp"

#include <array>
#include <cmath>

namespace rabbet {
namespace {

std::string with_one_decimal(double value, const char* unit) {
  const long long tenths = std::llround(value * 10);
  return std::to_string(tenths / 10) + '.' + static_cast<char>('0' + tenths % 10) + ' ' + unit;
}

}  // namespace

std::string format_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string format_bytes(std::size_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " B";
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024; value /= 1024) ++unit;
  return with_one_decimal(value, units[unit]);
}

std::string format_seconds(double seconds) {
  if (seconds < 1e-3) return with_one_decimal(seconds * 1e6, "us");
  return seconds < 1 ? with_one_decimal(seconds * 1e3, "ms") : with_one_decimal(seconds, "s");
}

std::string quote(std::string_view name) { return '\'' + std::string(name) + '\''; }

}  // namespace rabbet
