#include "readers/json_records.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using Json = nlohmann::json;

/// Throws InputError with the cause alone.
class Flattener final : public Json::json_sax_t {
 public:
  explicit Flattener(JsonRecord& record) : fields_(record.fields) {}

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add({value ? "true" : "false", value ? 1.0 : 0.0}); }
  bool number_integer(std::int64_t value) override { return add({std::to_string(value), static_cast<double>(value)}); }
  bool number_unsigned(std::uint64_t value) override {
    return add({std::to_string(value), static_cast<double>(value)});
  }
  bool number_float(double value, const std::string& text) override { return add({text, value}); }
  bool binary(Json::binary_t& /*bytes*/) override { return false; }

  /// Labels and tokens are written on lines, and handed to plugins as C strings.
  bool string(std::string& text) override {
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r' || c == '\0'; }, ' ');
    return add({std::string(trim(text)), NAN, true});
  }

  bool key(std::string& name) override {
    levels_.back().key = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) override { return open(false, levels_.empty() ? "" : next_path()); }

  bool end_object() override {
    levels_.pop_back();
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    std::string path = next_path();
    if (list_depth_ == 0) {
      list_depth_ = levels_.size() + 1;
      first_in_list_ = fields_.size();
    }
    return open(true, std::move(path));
  }

  bool end_array() override {
    const Level& array = levels_.back();
    if (levels_.size() == list_depth_) {
      if (fields_.size() == first_in_list_) field_called(array.path).is_list = true;
      for (JsonField& field : std::span(fields_).subspan(first_in_list_)) field.values.resize(array.count);
      list_depth_ = 0;
    }
    levels_.pop_back();
    return true;
  }

  bool parse_error(std::size_t position, const std::string& token, const Json::exception& /*error*/) override {
    refuse("the JSON is malformed at byte {}, near {}; each line must be one object, with null for a missing value",
           position, cite(token));
  }

 private:
  struct Level {
    bool is_array;
    std::string path;
    std::string key = {};
    std::size_t count = 0;
  };

  bool open(bool is_array, std::string path) {
    constexpr std::size_t deepest = 32;
    if (levels_.size() == deepest) refuse("the JSON is nested deeper than the limit of {}", deepest);
    levels_.push_back({is_array, std::move(path)});
    return true;
  }

  std::string next_path() {
    if (levels_.empty()) refuse("each line must be one JSON object");
    Level& level = levels_.back();
    if (!level.is_array) return level.path.empty() ? level.key : level.path + '.' + level.key;
    ++level.count;
    return levels_.size() == list_depth_ ? level.path : fmt::format("{}[{}]", level.path, level.count - 1);
  }

  JsonField& field_called(const std::string& name) {
    const auto [place, is_new] = places_.try_emplace(name, fields_.size());
    const std::size_t holder = (list_depth_ > 0 ? list_depth_ - 1 : levels_.size()) - 1;
    if (is_new) return fields_.emplace_back(JsonField{.name = name, .object = levels_[holder].path});
    if (list_depth_ == 0 || place->second < first_in_list_) refuse("the field {} is given twice", cite(name));
    return fields_[place->second];
  }

  bool add(JsonValue value) {
    JsonField& field = field_called(next_path());
    field.is_list = list_depth_ > 0;
    field.values.resize(field.is_list ? levels_[list_depth_ - 1].count : 1);
    field.values.back() = std::move(value);
    return true;
  }

  std::vector<JsonField>& fields_;
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<Level> levels_;
  std::size_t list_depth_ = 0;     // of the outermost open array, or 0
  std::size_t first_in_list_ = 0;  // among the fields
};

/// Python writes a missing number as NaN, which JSON lacks.
std::string with_null_for_nan(std::string_view line) {
  std::string text;
  bool is_in_string = false;
  while (!line.empty()) {
    const bool is_nan = !is_in_string && line.starts_with("NaN");
    const std::string_view piece = line.substr(0, is_nan ? 3 : line[0] == '\\' ? 2 : 1);
    if (piece == "\"") is_in_string = !is_in_string;
    text += is_nan ? "null" : piece;
    line.remove_prefix(piece.size());
  }
  return text;
}

}  // namespace

const JsonField* JsonRecord::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &JsonField::name);
  return found != fields.end() ? &*found : nullptr;
}

std::vector<JsonRecord> json_records(std::string_view text, const std::string& source, std::size_t first_line) {
  std::vector<JsonRecord> records;
  for (std::size_t number = first_line; !text.empty(); ++number) {
    const std::string_view line = trim(take_line(text));
    if (line.empty()) continue;
    Flattener flattener(records.emplace_back(JsonRecord{number}));
    try {
      Json::sax_parse(line.find("NaN") != std::string_view::npos ? with_null_for_nan(line) : std::string(line),
                      &flattener);
    } catch (const InputError& cause) {
      refuse("{}:{}: {}", source, number, cause.what());
    }
  }
  return records;
}

std::string with_prediction(std::string_view object, std::span<const std::string> labels) {
  std::vector<std::string> items;
  for (const std::string& label : labels)
    items.push_back(is_digits(label) && Json::accept(label) ? label : Json(label).dump());
  const std::string list = '[' + join(items) + ']';
  // The line keeps its own spelling, unless an earlier prediction must go.
  if (object.find(R"("prediction")") == std::string_view::npos)
    return fmt::format(R"({}, "prediction": {}}})", object.substr(0, object.size() - 1), list);
  nlohmann::ordered_json parsed = nlohmann::ordered_json::parse(with_null_for_nan(object));
  parsed["prediction"] = nlohmann::ordered_json::parse(list);
  return parsed.dump();
}

}  // namespace ssvm
