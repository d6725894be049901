#include "cpu/aggregate/term_source.hpp"

#include <algorithm>

#include "core/domain.hpp"
#include "cpu/aggregate/accumulator.hpp"

namespace rabbet::cpu {

TermSource::TermSource(const SimdTable& simd, const Column& column, Form form)
    : simd_(&simd), column_(&column), form_(form) {
  const Domain domain = domain_of(*column.type);
  if (domain.kind == Domain::Kind::integer && domain.words == 1) form_ = Form::domain;
  if (form == Form::word && column.type->id == TypeId::float64) {
    Column integers(type_of<Word>(), column.chunks);
    for (Array& chunk : integers.chunks) chunk.type = integers.type;
    as_integers_ = std::make_shared<const Column>(std::move(integers));
  }
  reader_.emplace(as_integers_ ? *as_integers_ : column, simd);
}

bool TermSource::reads_same(const TermSource& other) const {
  if (column_ == nullptr || other.column_ == nullptr)
    return column_ == other.column_ && skipped_.data() == other.skipped_.data();
  return form_ == other.form_ && column_->type == other.column_->type &&
         std::ranges::equal(column_->chunks, other.column_->chunks, same_array);
}

void TermSource::read(const Selection& rows, Values& out) const {
  if (!reader_) return read_skipped(rows, out);
  reader_->read(rows, out);
  if (form_ == Form::word) make_words(out);
}

void TermSource::read_skipped(const Selection& rows, Values& out) const {
  out.size = rows.size;
  out.words[0] = out.word_storage[0];
  if (skipped_.empty()) {
    out.status = nullptr;
  } else if (rows.is_run()) {
    out.status = &skipped_[rows.first];
  } else {
    for (std::size_t i = 0; i < rows.size; ++i) out.status_storage[i] = skipped_[rows.rows[i]];
    out.status = out.status_storage;
  }
}

void TermSource::make_words(Values& values) const {
  const Domain domain = reader_->domain();
  const auto require_within = [&](int word, Word least, Word greatest) {
    const WordRange range = simd_->range(values.words[word], values.status, values.size);
    if (range.min < least || range.max > greatest) throw NeedsWideStates();
  };
  Word* words = values.word_storage[0];
  if (domain.kind == Domain::Kind::real) return simd_->values.restore_reals(words, values.size);
  if (domain.kind == Domain::Kind::unsigned64) {
    require_within(0, unsigned_word(0), unsigned_word(greatest_word));
    for (std::size_t i = 0, size = values.size; i < size; ++i) words[i] ^= least_word;
  }
  for (int w = 0; w < domain.words - 1; ++w) require_within(w, 0, 0);
  values.words[0] = values.words[domain.words - 1];
}

}  // namespace rabbet::cpu
