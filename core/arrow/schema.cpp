#include "core/arrow/schema.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include "core/arrow/handle.hpp"
#include "core/text.hpp"
#include "kernels/bits.hpp"
#include "rabbet/arrow.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

constexpr int deepest_nesting = 64;
constexpr std::string_view extension_name_key = "ARROW:extension:name";
constexpr std::string_view extension_metadata_key = "ARROW:extension:metadata";

using Metadata = std::vector<std::pair<std::string_view, std::string_view>>;

[[noreturn]] void throw_malformed(const std::string& fault) {
  throw ValueError("malformed Arrow schema: " + fault);
}

Metadata decode_metadata(const char* at) {
  const auto read_count = [&] {
    const auto count = load<std::int32_t>(at);
    if (count < 0) throw_malformed("its metadata has a negative length");
    at += sizeof count;
    return static_cast<std::size_t>(count);
  };
  const auto read_text = [&] {
    const std::size_t size = read_count();
    at += size;
    return std::string_view(at - size, size);
  };
  Metadata entries;
  for (std::size_t left = at ? read_count() : 0; left > 0; --left) {
    const auto key = read_text();
    entries.emplace_back(key, read_text());
  }
  return entries;
}

std::string encode_metadata(const Metadata& entries) {
  std::string bytes;
  const auto write_count = [&](std::size_t size) {
    const auto count = static_cast<std::int32_t>(size);
    bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
  };
  if (!entries.empty()) write_count(entries.size());
  for (const auto& [key, value] : entries) {
    for (const std::string_view text : {key, value}) {
      write_count(text.size());
      bytes += text;
    }
  }
  return bytes;
}

/// Moves an extension's two keys into the field's type, and keeps the others as its metadata.
void read_metadata(const char* bytes, Field& field) {
  const Metadata all = decode_metadata(bytes);
  Metadata others;
  std::string_view extension, extension_metadata;
  for (const auto& [key, value] : all) {
    if (key == extension_name_key) {
      extension = value;
    } else if (key == extension_metadata_key) {
      extension_metadata = value;
    } else {
      others.emplace_back(key, value);
    }
  }
  field.metadata = encode_metadata(extension.empty() ? all : others);
  if (extension.empty()) return;
  auto type = std::make_shared<Type>(*field.type);
  type->extension = extension;
  type->extension_metadata = extension_metadata;
  field.type = std::move(type);
}

Field read_field(const ArrowSchema* schema, int depth);

TypePtr read_type(const ArrowSchema& schema, const std::string& name, int depth) {
  if (schema.format == nullptr) throw_malformed("a field has no format");
  if (schema.n_children < 0 || (schema.n_children > 0 && schema.children == nullptr)) {
    throw_malformed("a field's children are missing");
  }
  std::vector<Field> children;
  for (std::int64_t i = 0; i < schema.n_children; ++i) {
    children.push_back(read_field(schema.children[i], depth + 1));
  }
  Field values = schema.dictionary ? read_field(schema.dictionary, depth + 1) : Field{};
  try {
    TypePtr type = make_type(schema.format, std::move(children));
    if (values.type) {
      const bool ordered = (schema.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0;
      return dictionary_type(type, std::move(values.type), ordered);
    }
    if (type->id != TypeId::map || (schema.flags & ARROW_FLAG_MAP_KEYS_SORTED) == 0) return type;
    auto sorted = std::make_shared<Type>(*type);
    sorted->ordered = true;
    return sorted;
  } catch (const TypeError& error) {
    throw TypeError("cannot read field " + quote(name) + ": " + error.what());
  }
}

Field read_field(const ArrowSchema* schema, int depth) {
  if (schema == nullptr || schema->release == nullptr) throw_malformed("it is missing or released");
  if (depth > deepest_nesting) {
    throw ValueError("an Arrow type is nested more than " + std::to_string(deepest_nesting) +
                     " levels deep");
  }
  Field field{schema->name ? schema->name : "", {}, (schema->flags & ARROW_FLAG_NULLABLE) != 0};
  field.type = read_type(*schema, field.name, depth);
  if (schema->metadata) read_metadata(schema->metadata, field);
  return field;
}

std::string full_metadata(const Field& field) {
  const Type& type = *field.type;
  if (type.extension.empty()) return field.metadata;
  Metadata entries = decode_metadata(field.metadata.empty() ? nullptr : field.metadata.data());
  entries.emplace_back(extension_name_key, type.extension);
  entries.emplace_back(extension_metadata_key, type.extension_metadata);
  return encode_metadata(entries);
}

void check_name(const Field& field) {
  if (field.name.find('\0') == std::string::npos) return;
  throw ValueError("Arrow cannot pass on the name " + quote(field.name) +
                   ", which has a NUL character; rename the column");
}

struct ExportedSchema {
  Field field;  ///< With its full metadata.
  ExportedChildren<ArrowSchema> children;
};

}  // namespace

Field read_field(const ArrowSchema& schema) { return read_field(&schema, 0); }

void export_field(const Field& field, ArrowSchema* out) {
  check_name(field);
  const Type& type = *field.type;
  std::unique_ptr<ExportedSchema> state(
      new ExportedSchema{{field.name, field.type, field.nullable, full_metadata(field)},
                         ExportedChildren<ArrowSchema>(type.children.size())});
  for (std::size_t i = 0; i < type.children.size(); ++i) {
    export_field(type.children[i], state->children[i]);
  }
  const bool is_dictionary = type.id == TypeId::dictionary;
  const int ordered = is_dictionary ? ARROW_FLAG_DICTIONARY_ORDERED : ARROW_FLAG_MAP_KEYS_SORTED;
  out->format = type.format.c_str();
  out->name = state->field.name.c_str();
  out->metadata = state->field.metadata.empty() ? nullptr : state->field.metadata.data();
  out->flags = (field.nullable ? ARROW_FLAG_NULLABLE : 0) | (type.ordered ? ordered : 0);
  state->children.attach(*out, is_dictionary);
  out->release = release_state<ExportedSchema>;
  out->private_data = state.release();
}

Field record_field(Schema schema) {
  // A stream's consumer asks for the schema later, and would get only a message.
  std::ranges::for_each(schema.fields, check_name);
  return {"", make_type("+s", std::move(schema.fields)), false};
}

void export_schema(const Schema& schema, ArrowSchema* out) {
  export_field(record_field(schema), out);
}

}  // namespace rabbet
