#pragma once

// Numbers and names as messages and plans show them.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rabbet {

std::string format_count(std::uint64_t count);  ///< "1,250,000"
std::string format_bytes(std::size_t bytes);    ///< "1.5 MiB"
std::string format_seconds(double seconds);     ///< "12.3 ms"
std::string quote(std::string_view name);       ///< "'id'"

/// Lines of cells in columns. `alignments` has an 'l' or an 'r' for each column.
std::string format_table(const std::vector<std::vector<std::string>>& lines,
                         std::string_view alignments);

}  // namespace rabbet
