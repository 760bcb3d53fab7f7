// Lines of JSON objects, each as a flat list of fields.
#pragma once

#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ssvm {

/// null has neither text nor number.
struct JsonValue {
  std::string text = {};
  double number = NAN;  // true and false are 1 and 0
  bool is_string = false;
};

/// What is nested is named by its path, as in meta.year. The outermost array makes a list, and what lies inside that
/// makes lists of its own: a list of pairs gives x[0] and x[1], and a list of objects x.word and x.tag.
struct JsonField {
  std::string name;
  bool is_list = false;
  std::vector<JsonValue> values = {};
  std::string object = {};  // the path of the one that it is a field of; empty for the line's own
};

struct JsonRecord {
  /// Null if there is none.
  const JsonField* find(std::string_view name) const;

  std::size_t line;
  std::vector<JsonField> fields = {};
};

std::vector<JsonRecord> json_records(std::string_view text, const std::string& source, std::size_t first_line);

/// A line's object with the labels as its field "prediction", and with whole numbers bare.
std::string with_prediction(std::string_view object, std::span<const std::string> labels);

}  // namespace ssvm
