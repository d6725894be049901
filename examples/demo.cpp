// SELECT * FROM outer WHERE key IN (SELECT key FROM subquery), on sparse 64-bit keys.
//
// An engine that always builds its hash table on the subquery side pays for 10M rows in the first
// of these joins. rabbet looks at the data, and builds on the small side both times.

#include <exception>
#include <iostream>
#include <rabbet/rabbet.hpp>

namespace {

void show(const char* title, const rabbet::Table& outer, const rabbet::Table& subquery,
          const rabbet::JoinOptions& options) {
  const auto trials = rabbet::sweep(outer, subquery, options);
  const rabbet::Result result = rabbet::join(outer, subquery, options);
  std::cout << "== " << title << " ==\n\n"
            << "With no hint: " << result.profile() << '\n'
            << "With each choice forced:\n\n"
            << rabbet::to_string(trials) << std::endl;
}

}  // namespace

int main() try {
  const rabbet::WorkloadData data = rabbet::generate(rabbet::find_workload("semi_small_outer"));
  show("Semi join: 1M outer rows, 10M subquery rows", data.left, data.right, data.options);
  show("Semi join: 10M outer rows, 1M subquery rows", data.right, data.left, data.options);
} catch (const std::exception& error) {
  std::cerr << "rabbet_demo: " << error.what() << '\n';
  return 1;
}
