#pragma once

// Where a join's rows go: into a table, into two lists of rows, or into a count.

#include <atomic>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "exec/call.hpp"
#include "exec/join/spec.hpp"

namespace rabbet {

/// One side of some result rows.
struct SideRows {
  Selection rows;
  const Batch* batch = nullptr;  ///< What `rows` count from; if null, the side's whole table.
  std::size_t first_row = 0;     ///< Of that batch.
};

/// Some rows of a join's result. A side is absent if none of them has a partner there.
struct Piece {
  struct Position {
    std::uint64_t batch, part;
    auto operator<=>(const Position&) const = default;
  };

  Position position;  ///< Orders the pieces, which arrive in any order.
  Sides<std::optional<SideRows>> sides;
  std::optional<Array> mark = {};

  std::size_t size() const { return (sides.left ? sides.left : sides.right)->rows.size; }
};

class RowSink {
 public:
  virtual ~RowSink() = default;
  /// Called from several threads, never with an empty piece. Its batches last only for the call.
  virtual void emit(const Piece& piece) = 0;
  /// May come first, to say that about so many pieces like `sample` will follow.
  virtual void expect(const Piece& /*sample*/, double /*times*/) {}
};

/// Emits rows of whole tables, in pieces that follow those of any earlier `stage`.
void emit_in_pieces(const Engine& engine, std::uint64_t stage,
                    const Sides<std::optional<Selection>>& rows, RowSink& sink);

/// Copies rows of one column of one side.
using TakeRows = FunctionRef<Array(Side, std::size_t column, const SideRows&)>;

/// The output columns for `count` rows of a piece.
Batch gather_piece(const Engine& engine, const JoinJob& job, const Piece& piece, std::size_t first,
                   std::size_t count, TakeRows take);

class CountSink final : public RowSink {
 public:
  void emit(const Piece& piece) override { rows_ += piece.size(); }
  std::uint64_t rows() const { return rows_; }

 private:
  std::atomic<std::uint64_t> rows_ = 0;
};

class IndexSink final : public RowSink {
 public:
  explicit IndexSink(const Engine& engine) : engine_(engine) {}

  void emit(const Piece& piece) override;
  /// The lists are charged to the engine's results.
  JoinIndices finish(bool with_right);

 private:
  const Engine& engine_;
  std::mutex mutex_;
  std::map<Piece::Position, Piece> pieces_;
};

/// Gathers each piece's columns while its rows are still in cache.
class TableSink final : public RowSink {
 public:
  TableSink(const Engine& engine, const JoinJob& job);

  void emit(const Piece& piece) override;
  void expect(const Piece& sample, double times) override;
  Table finish();

 private:
  /// Prepared when first needed: most joins read only one side as a whole.
  struct WholeColumn {
    std::mutex mutex;
    std::unique_ptr<ColumnGather> gather;
  };

  /// Columns of the side that pieces take as a whole, where those are best gathered together.
  struct WholeRows {
    Side side = Side::left;
    std::vector<std::size_t> columns;
    std::unique_ptr<RowGather> gather;
  };

  Batch gather(const Piece& piece, std::size_t first, std::size_t count);
  /// `never_null` is a promise about the chosen rows, which helps speed only.
  Array take(Side side, std::size_t column, const SideRows& from, bool never_null);

  const Engine& engine_;
  const JoinJob& job_;
  Sides<std::vector<WholeColumn>> whole_;
  WholeRows together_;
  std::mutex mutex_;
  std::map<Piece::Position, std::vector<Batch>> batches_;
};

}  // namespace rabbet
