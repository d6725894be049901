#include "tests/cpp/support/places.hpp"

#include <random>

#include "rabbet/device.hpp"

namespace rabbet::test {
namespace {

thread_local std::mt19937 choices;

}  // namespace

Table place(const Table& table, const Hints& hints) {
  const bool moves = hints.backend == Backend::cuda && choices() % 2 == 0;
  return moves ? copy_to(Location::device, table) : table;
}

void restart_places() { choices.seed(); }

std::string describe_place(const Table& table) {
  return location_of(table) == Location::host ? "host data" : "device data";
}

}  // namespace rabbet::test
