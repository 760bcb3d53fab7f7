#pragma once

#include <ssvm/labels.hpp>

#include "search/alternatives.hpp"

namespace ssvm {

/// The labels that a structure can give a line, and what it means for an output to give one.
class LineLabels {
 public:
  LineLabels(const Instance& features, const Examples& examples);

  /// Empty if its outputs are not labels of lines.
  const std::vector<std::string>& names() const { return names_; }
  /// A line may then have any number of them.
  bool are_sets() const { return kind_ == Kind::members; }

  /// A row for each choice in the loaded example, with the best whole output's score for each way to make it: for each
  /// line, its labels; or for each member of a set, off and on. Rows may be shorter than the names.
  Matrix choices(Search& search) const;
  /// Roughly how many operations that takes.
  double work_of_choices(const ScoredExample& example) const;
  /// The model's label that each way to make that row's choice gives.
  std::vector<std::int32_t> labels_of_choice(std::size_t row) const;
  /// How the truth makes each choice, or SSVM_UNSEEN.
  std::vector<std::int32_t> true_choices(const ScoredExample& example) const;
  /// Adds what it takes to give the line this label. False if that is none that it can have.
  bool keep(const ScoredExample& example, std::size_t line, const std::string& label,
            std::vector<Restriction>& restrictions) const;

 private:
  enum class Kind : std::uint8_t {
    none,
    states,   // a part for each line
    members,  // a part for each label
    tags      // items that tile the lines, each of which spells the tags of its own
  };

  /// For each line, the items that cover it, with the label that they give it.
  std::vector<std::vector<std::pair<std::int32_t, std::int32_t>>> items_by_line(const ScoredExample& example) const;

  Kind kind_ = Kind::none;
  bool are_numbered_ = false;  // the names are not the model's labels
  Labels labels_;
  std::vector<std::string> names_;
};

}  // namespace ssvm
