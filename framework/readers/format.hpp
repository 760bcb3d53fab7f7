// The formats of data files. Each is one file of this folder, which ends with its Format, and one entry in format.cpp.
#pragma once

#include <array>
#include <functional>

#include "data/dataset.hpp"
#include "readers/sample.hpp"
#include "readers/schema.hpp"

namespace ssvm {

/// Where a line of a stream shows an example to end.
enum class Cut : std::uint8_t { none, before, after };
/// Is given a stream's lines in turn.
using Cutter = std::function<Cut(std::string_view line)>;

/// A label for each of a data set's lines.
using Predicted = std::span<const std::string>;

std::string a_line_each(const Dataset& data, const Schema& schema, Predicted predicted);
std::string a_blank_line_after_each_example(const Dataset& data, const Schema& schema, Predicted predicted);
Cutter cut_at_blank_lines(const Schema& schema);

struct Format {
  const char* name;
  const char* keys = "";  // those of [data] that only some formats take, separated by spaces
  bool is_table = false;  // a model of one table reads the others too
  /// Whether the text opens in a way that no other format does.
  bool (*has_signature)(std::string_view text) = nullptr;
  /// Whether the first lines prove the format. It refuses those that may as well be of another.
  bool (*recognise)(const Sample& sample, const Schema& asked) = nullptr;
  Dataset (*read)(TextFile& file, Schema& schema, Purpose purpose) = nullptr;
  /// The predictions, as the format's users expect them.
  std::string (*write)(const Dataset& data, const Schema& schema, Predicted predicted) = a_line_each;
  /// Null if a stream must be read whole.
  Cutter (*cutter)(const Schema& schema) = cut_at_blank_lines;
  /// The lines at the top of a stream that each later part needs too.
  std::string (*heading)(std::string_view text, const Schema& schema) = nullptr;
};

extern const Format svmlight_format, csv_format, arff_format, conll_format, conllu_format, crfsuite_format,
    jsonl_format, fasta_format, brackets_format, records_format;
/// A new format is defined in a file of its own, and joins this list.
inline constexpr std::array listed_formats{&svmlight_format, &csv_format,      &arff_format,  &conll_format,
                                           &conllu_format,   &crfsuite_format, &jsonl_format, &fasta_format,
                                           &brackets_format, &records_format};

std::span<const Format> formats();
const Format& format_named(std::string_view name);
/// "auto" and the names, separated by spaces.
const char* format_choices();

inline std::string with_predictions(const Dataset& data, const Schema& schema, Predicted predicted) {
  return format_named(schema.format).write(data, schema, predicted);
}

}  // namespace ssvm
