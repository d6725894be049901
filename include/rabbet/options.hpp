#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "rabbet/memory.hpp"

namespace rabbet {

struct Plan;

enum class JoinKind : std::uint8_t { inner, left, right, full, semi, anti, not_in, mark };
enum class Side : std::uint8_t { left, right };
enum class Backend : std::uint8_t { cpu, cuda };
enum class Strategy : std::uint8_t { hash, direct, partitioned, merge, index, index_hash };
enum class Simd : std::uint8_t { scalar, avx2, avx512, neon };
enum class Comparison : std::uint8_t { eq, ne, lt, le, gt, ge };
enum class Cardinality : std::uint8_t { many_to_many, one_to_one, one_to_many, many_to_one };

/// `left` orders by left row, then right row, and puts unmatched right rows last.
enum class Order : std::uint8_t { any, left };

/// The spelling that Python and the command line use, such as "not_in", "<=" or "1:m".
template <class Enum>
std::string_view to_string(Enum value) requires std::is_enum_v<Enum>;

/// The inverse of `to_string`. Throws a `ValueError` that lists the choices.
template <class Enum>
Enum parse(std::string_view text);

/// Choices taken from the planner. A hint never changes a result; one that cannot be honoured is
/// a `ValueError`.
struct Hints {
  std::optional<Backend> backend = {};
  std::optional<Side> build = {};
  std::optional<Strategy> strategy = {};
  std::vector<Strategy> exclude = {};
  std::optional<bool> distinct_prepass = {};
  std::optional<bool> bloom_filter = {};  ///< True asks for a hash table too.
  std::optional<Simd> simd = {};          ///< Overrides `RABBET_SIMD`.
};

/// How far a call has got. A row that is spilled is read again, so `total` may grow.
struct Progress {
  std::uint64_t done = 0;                   ///< Rows read.
  std::optional<std::uint64_t> total = {};  ///< Absent until every input stream has ended.
  std::uint64_t spilled_bytes = 0;
  bool finished = false;
};

/// What a call may use, and how it reports.
struct Resources {
  std::size_t threads = 0;  ///< 0 means every core.
  /// Bytes of working memory, beyond which rows go to disk. A whole table that a call takes or
  /// returns is not counted. The default follows from the memory that is available.
  std::optional<std::size_t> memory_limit = {};
  std::shared_ptr<MemoryBudget> budget = {};  ///< A further limit, shared among calls.
  std::stop_token stop = {};
  std::function<void(const Plan&)> on_plan = {};  ///< Receives the executed plan.
  /// Called on the caller's thread about 20 times a second, and at the end. It may throw, which
  /// ends the call.
  std::function<void(const Progress&)> on_progress = {};
  /// By default, the first of $TMPDIR, /tmp and /var/tmp that is on a disk.
  std::string spill_dir = {};
  /// Bytes of working memory on a GPU, beyond which rows go to host memory, and beyond
  /// `memory_limit` to disk. The default is `memory_limit`, or else what the card has.
  std::optional<std::size_t> device_memory_limit = {};
  /// The `cudaStream_t` whose queued work makes the device inputs; null is the legacy default
  /// stream. A call's own work follows it, and is complete when the call returns.
  void* stream = nullptr;
};

/// A comparison of a left column with a right one. NULL on either side fails it.
struct Condition {
  std::string left;
  Comparison op = Comparison::eq;
  std::string right;
};

struct JoinOptions {
  std::vector<std::string> on = {};
  std::vector<std::string> left_on = {};
  std::vector<std::string> right_on = {};
  bool keyless = false;  ///< Joins on no key, as an uncorrelated EXISTS does. Semi and anti only.
  JoinKind how = JoinKind::inner;
  std::vector<Condition> where = {};  ///< All must hold, as in SQL's ON clause.
  bool nulls_equal = false;
  Cardinality validate = Cardinality::many_to_many;
  Order order = Order::any;
  std::string suffix = "_right";
  std::vector<std::string> select = {};  ///< The output columns wanted; empty means all.
  Hints hints = {};
  Resources resources = {};
};

/// The options of every operation that is not a join.
struct RunOptions {
  Hints hints = {};
  Resources resources = {};
};

}  // namespace rabbet
