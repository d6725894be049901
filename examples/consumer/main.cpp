#include <cstdint>
#include <iostream>
#include <rabbet/rabbet.hpp>
#include <vector>

int main() {
  const std::vector<std::int64_t> orders{7, 3, 7, 9};
  const std::vector<std::int64_t> customers{3, 7};
  const auto pairs = rabbet::join_indices(orders, customers, {.order = rabbet::Order::left});
  for (std::size_t i = 0; i < pairs.left.size(); ++i) {
    std::cout << "order " << pairs.left[i] << " is from customer " << pairs.right[i] << '\n';
  }
  return pairs.left.size() == 3 ? 0 : 1;
}
