// The kernels inside an engine's own operator: build once, probe batch by batch, then gather.
//
//   SELECT sum(sales.quantity * products.price) FROM sales JOIN products USING (product_id)

#include <algorithm>
#include <cstdint>
#include <exception>
#include <iostream>
#include <rabbet/rabbet.hpp>
#include <vector>

namespace {

/// Joins batches of sales with a table of products. Any number of threads may share one.
class ProductJoin {
 public:
  explicit ProductJoin(const rabbet::Table& products)
      : products_(products), table_(products.column("product_id")) {}

  /// Calls `emit` with the matching sales and, row for row, their products. The pieces are bounded,
  /// however many partners a row has.
  template <class Emit>
  void push(const rabbet::Table& sales, const Emit& emit) const {
    const std::size_t key = sales.schema.position("product_id");
    for (const rabbet::Batch& batch : sales.batches) {
      rabbet::Probe probe = table_.probe(batch.columns[key]);
      for (auto pairs = probe.next(4096); !pairs.probe.empty(); pairs = probe.next(4096)) {
        emit(rabbet::gather(rabbet::Table{sales.schema, {batch}}, pairs.probe),
             rabbet::gather(products_, pairs.build));
      }
    }
  }

 private:
  rabbet::Table products_;
  rabbet::JoinTable table_;
};

std::vector<std::int64_t> values_of(const rabbet::Column& column) {
  std::vector<std::int64_t> values;
  for (const rabbet::Array& chunk : column.chunks) {
    std::ranges::copy(chunk.values<std::int64_t>(), std::back_inserter(values));
  }
  return values;
}

// Only the even ids are products.
constexpr std::int32_t ids = 100'000;
std::int64_t price_of(std::int32_t id) { return id % 2 == 0 ? 100 + id % 900 : 0; }

}  // namespace

int main() try {
  std::vector<std::int32_t> product_ids;
  std::vector<std::int64_t> prices;
  for (std::int32_t id = 0; id < ids; id += 2) {
    product_ids.push_back(id);
    prices.push_back(price_of(id));
  }
  const ProductJoin join(rabbet::Table::of({{"product_id", product_ids}, {"price", prices}}));

  std::int64_t revenue = 0;
  const auto add_revenue = [&](const rabbet::Table& sales, const rabbet::Table& products) {
    const auto quantity = values_of(sales.column("quantity"));
    const auto price = values_of(products.column("price"));
    for (std::size_t row = 0; row < price.size(); ++row) revenue += quantity[row] * price[row];
  };

  // A scan refills the same buffers for each batch. Its keys need not have the table's type.
  std::vector<std::int64_t> sold_ids(20'000);
  std::vector<std::int64_t> quantities(sold_ids.size());
  std::int64_t expected = 0;
  for (std::int64_t sale = 0; sale < 1'000'000;) {
    for (std::size_t row = 0; row < sold_ids.size(); ++row, ++sale) {
      sold_ids[row] = sale * 7919 % ids;
      quantities[row] = 1 + sale % 5;
      expected += quantities[row] * price_of(static_cast<std::int32_t>(sold_ids[row]));
    }
    join.push(rabbet::Table::of({{"product_id", sold_ids}, {"quantity", quantities}}), add_revenue);
  }

  std::cout << "revenue " << revenue << ", expected " << expected << '\n';
  return revenue == expected ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "rabbet_engine: " << error.what() << '\n';
  return 1;
}
