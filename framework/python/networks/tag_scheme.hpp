#pragma once

#include <optional>
#include <ssvm/views.hpp>
#include <vector>

namespace ssvm::python {

/// The rules of chunk tags, for a list of them that comes with no data.
class TagScheme {
 public:
  /// `name` is iob1, iob2, iobes or auto. That goes by the tags' letters, and gives none if they are no chunk tags.
  static std::optional<TagScheme> of(const std::vector<std::string>& labels, const std::string& name);

  std::string_view name() const;
  /// The state that stands for both ends of a sentence.
  std::size_t boundary() const { return labels_.size(); }
  /// 0 or −∞, for each state that may come next.
  const double* barriers_after(std::size_t last) const { return &barriers_[last * (boundary() + 1)]; }
  /// Says why the one may not follow the other.
  std::string explain(std::size_t last, std::size_t next) const;

  std::string doubt;  // if the labels did not fit the scheme that their letters show

 private:
  TagScheme(std::vector<std::string> labels, std::size_t kind);

  /// One that cannot be reached from the start, or cannot lead to the end.
  std::optional<std::string> impossible_label() const;

  std::vector<std::string> labels_;
  std::size_t kind_;
  std::vector<double> barriers_;
};

}  // namespace ssvm::python
