#include "core/text.hpp"

#include <algorithm>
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

std::string quote(std::string_view name) {
  std::string text = "'";
  // A zero byte would end the message.
  for (const char letter : name) text += letter == 0 ? "\\x00" : std::string(1, letter);
  return text + '\'';
}

std::string format_table(const std::vector<std::vector<std::string>>& lines,
                         std::string_view alignments) {
  std::vector<std::size_t> widths(alignments.size());
  for (const auto& line : lines) {
    for (std::size_t c = 0; c < line.size(); ++c) widths[c] = std::max(widths[c], line[c].size());
  }
  std::string text;
  for (const auto& line : lines) {
    for (std::size_t c = 0; c < line.size(); ++c) {
      const std::string padding(widths[c] - line[c].size(), ' ');
      text += (alignments[c] == 'l' ? line[c] + padding : padding + line[c]) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace rabbet
