#pragma once

// The shapes on which the planner's picks are measured.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "rabbet/workload.hpp"

namespace rabbet::bench {

/// What the last rows of the larger side hide from a sample of its first.
enum class Tail : std::uint8_t {
  none,
  skewed,    ///< A third of the rows, on few keys.
  shuffled,  ///< A few rows out of order, after sorted ones.
  far,       ///< A few keys far outside a dense range.
};

struct Shape {
  Workload workload;
  bool swapped = false;  ///< The side that draws keys is on the right.
  Tail tail = Tail::none;
};

struct Tables {
  Table left, right;
  JoinOptions options;
};

/// Every size ratio meets every join kind. The seed decides the sizes, the rest, and the data.
std::vector<Shape> make_grid(std::size_t count, std::uint64_t seed);

Tables generate(const Shape& shape);

/// Whether the rows are sorted, clustered, or end in a tail.
bool misleads(const Shape& shape);

std::string describe(const Shape& shape);

}  // namespace rabbet::bench
