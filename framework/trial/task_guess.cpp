#include "trial/task_guess.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <ssvm/chunks.hpp>

#include "model/data_kind.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

void refuse_doubtful_csv(const Corpus& corpus, const Registry& registry) {
  const LabelSurvey labels(corpus.train());
  const bool is_numeric = labels.numbers == corpus.train().lines();
  const Schema& schema = corpus.schema;
  std::vector<std::string> text_columns;
  for (const TableColumn& column : schema.columns) {
    if (column.kind == TableColumn::Kind::category) text_columns.push_back(cite(column.name));
  }
  if (is_numeric && schema.label_is_guessed && !text_columns.empty() && schema.example.empty()) {
    refuse(
        "in {}, the last column, {}, is numeric and stands beside text columns; set data.label to it or to one of {}",
        corpus.train().source, cite(schema.label), join(text_columns));
  }
  if (is_numeric && labels.fractions == 0 && labels.distinct > LabelSurvey::few && schema.example.empty()) {
    refuse("in {}, the column {} holds more than {} distinct whole numbers; set features.name to {} or to {}",
           corpus.train().source, cite(schema.label), LabelSurvey::few, registry.suited_to(SSVM_NUMBERS).name,
           registry.suited_to(SSVM_CLASSES).name);
  }
}

void refuse_loose_tokens(const Corpus& corpus, const Registry& registry) {
  const Dataset& data = corpus.train();
  const std::set<std::string_view> labels(data.labels.begin(), data.labels.end());
  const auto has_type = [](std::string_view label) { return label.size() > 1; };
  if (data.grouped || !labels.contains("O") || !chunks::are_tags(labels) || std::ranges::none_of(labels, has_type))
    return;
  refuse(
      "in {}, the column {} holds chunk tags; set data.example to the column that names each sentence, such as {}, or "
      "features.name to {} to take each row alone",
      data.source, cite(corpus.schema.label), cite(corpus.schema.columns.front().name),
      registry.suited_to(SSVM_CLASSES).name);
}

/// Ranking files have small grades from 0, where SVM-hmm's labels start from 1.
bool may_hold_grades(const Dataset& data) {
  constexpr double highest_grade = 4;
  const auto is_grade = [](double label) { return label >= 0 && label <= highest_grade && label == std::floor(label); };
  return !data.example_names.empty() && data.edge_start.empty() && std::ranges::all_of(data.targets, is_grade) &&
         std::ranges::count(data.targets, 0) > 0;
}

}  // namespace

void require_evident_task(const Corpus& corpus, const Registry& registry) {
  const Dataset& data = corpus.train();
  if (data.holds_records)
    refuse("{} holds records, which only their own plugin can read; name it in features.name", data.source);
  if (data.names_documents || may_hold_grades(data)) {
    refuse("{} has {}, so it may hold rankings; set features.name to {}, or to {}", data.source,
           data.names_documents ? "#docid comments" : "groups of lines with small whole labels from 0",
           registry.suited_to(SSVM_RANKINGS).name, registry.suited_to(SSVM_SEQUENCES).name);
  }
  if (const LabelSurvey labels(data); data.grouped && labels.fractions > 0 && labels.numbers == data.lines()) {
    refuse(
        "{} has groups of lines with fractions as labels, which may be grades or quantities; set features.name to {}, "
        "or to {}",
        data.source, registry.suited_to(SSVM_RANKINGS).name, registry.suited_to(SSVM_NUMBERS).name);
  }
  if (corpus.schema.is_table()) refuse_loose_tokens(corpus, registry);
  const bool declares_its_task = corpus.schema.format == "arff";
  if (corpus.schema.is_table() && !declares_its_task && data.kind != SSVM_LABEL_SETS)
    refuse_doubtful_csv(corpus, registry);
}

}  // namespace ssvm
