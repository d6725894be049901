#pragma once

// Where rows go that a call cannot work on yet. The drivers know no more of it than this, so they
// serve a host that spills to disk and a device that spills to the host alike.

#include <cstddef>
#include <cstdint>
#include <memory>

#include "exec/spill/generator.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

struct Extent {
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;

  Extent& operator+=(Extent other) {
    rows += other.rows;
    bytes += other.bytes;
    return *this;
  }
};

/// Rows in the order that they were added. They stay in working memory while there is some to
/// spare. Different threads may use different spools at once.
class Spool {
 public:
  virtual ~Spool() = default;

  virtual const Schema& schema() const = 0;
  virtual Extent size() const = 0;
  /// Whether its rows are still in working memory.
  virtual bool resident() const = 0;

  /// Copies the rows.
  virtual void append(const Batch& batch) = 0;
  /// Frees what only appending needs.
  virtual void close() = 0;
  /// Moves its rows, and any that follow, out of working memory.
  virtual void evict() = 0;
  /// Compact batches of the room's size. The `last` reading frees the rows as it goes.
  virtual Generator<Batch> read(bool last) = 0;
};

using SpoolPtr = std::shared_ptr<Spool>;

class Store {
 public:
  virtual ~Store() = default;

  /// The store must outlive it.
  virtual SpoolPtr make_spool(Schema schema) = 0;
  /// The working memory that evicting every spool would free.
  virtual std::size_t resident_bytes() const = 0;
  /// Evicts spools, the newest first, until about so much is freed.
  virtual void shed(std::size_t bytes) = 0;
  /// What has gone to disk.
  virtual std::uint64_t spilled_bytes() const = 0;
};

}  // namespace rabbet
