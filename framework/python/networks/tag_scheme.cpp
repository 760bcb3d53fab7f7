#include "python/networks/tag_scheme.hpp"

#include <array>
#include <functional>
#include <ssvm/scheme.hpp>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm::python {
namespace {

/// In the order of Scheme::Kind.
constexpr std::array<std::string_view, 3> scheme_names{"iob2", "iob1", "iobes"};

/// A tokeniser's few labels of its own, such as <pad>, count as outside. But bare letters beside others are an
/// alphabet.
bool are_mostly_tags(const std::vector<std::string>& labels) {
  std::vector<std::string> tags;
  std::vector<std::string> others;
  for (const std::string& label : labels) (chunks::parse(label) ? tags : others).push_back(label);
  const auto is_letter = [](const std::string& label) { return label.size() == 1; };
  const bool is_alphabet = std::ranges::all_of(tags, is_letter) && std::ranges::any_of(others, is_letter);
  return !is_alphabet && tags.size() >= others.size() && chunks::are_tags(tags);
}

}  // namespace

std::optional<TagScheme> TagScheme::of(const std::vector<std::string>& labels, const std::string& name) {
  const auto named = [&](std::string_view wanted) {
    const auto* const found = std::ranges::find(scheme_names, wanted);
    if (found == scheme_names.end()) refuse("scheme is {}, but must be auto, iob1, iob2, iobes or None", cite(name));
    return TagScheme(labels, found - scheme_names.begin());
  };
  if (name != "auto") return named(name);
  if (!are_mostly_tags(labels)) return std::nullopt;
  const auto some_tag = [&](auto property) {
    return std::ranges::any_of(labels, [&](const std::string& label) {
      return std::invoke(property, chunks::parse(label).value_or(chunks::Tag{}));
    });
  };
  const char* const by_letters = some_tag(&chunks::Tag::ends)     ? "iobes"
                                 : some_tag(&chunks::Tag::starts) ? "iob2"
                                                                  : "iob1";
  TagScheme scheme = named(by_letters);
  const std::optional<std::string> odd = scheme.impossible_label();
  if (!odd) return scheme;
  scheme = named(named("iob2").impossible_label() ? "iob1" : "iob2");
  scheme.doubt =
      fmt::format("with these labels {} could never occur under the scheme {}, so {} is taken; name the scheme",
                  cite(*odd), by_letters, scheme.name());
  return scheme;
}

TagScheme::TagScheme(std::vector<std::string> labels, std::size_t kind) : labels_(std::move(labels)), kind_(kind) {
  const chunks::Scheme scheme(static_cast<chunks::Scheme::Kind>(kind));
  const auto label_of = [&](std::size_t state) { return state < boundary() ? labels_[state] : std::string_view(); };
  for (std::size_t last = 0; last <= boundary(); ++last) {
    for (std::size_t next = 0; next <= boundary(); ++next)
      barriers_.push_back(scheme.allows(label_of(last), label_of(next)) ? 0 : forbidden);
  }
}

std::string_view TagScheme::name() const { return scheme_names.at(kind_); }

std::optional<std::string> TagScheme::impossible_label() const {
  for (const bool is_forward : {true, false}) {
    std::vector<std::size_t> reached{boundary()};
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (std::size_t state = 0; state < boundary(); ++state) {
        const double barrier = is_forward ? barriers_after(reached[i])[state] : barriers_after(state)[reached[i]];
        if (barrier == 0 && std::ranges::count(reached, state) == 0) reached.push_back(state);
      }
    }
    for (std::size_t state = 0; state < boundary(); ++state) {
      if (std::ranges::count(reached, state) == 0) return labels_[state];
    }
  }
  return std::nullopt;
}

std::string TagScheme::explain(std::size_t last, std::size_t next) const {
  const std::string step = last == boundary() ? fmt::format("start with {}", cite(labels_[next]))
                           : next == boundary()
                               ? fmt::format("end with {}", cite(labels_[last]))
                               : fmt::format("have {} after {}", cite(labels_[next]), cite(labels_[last]));
  return fmt::format("under the scheme {}, the tags cannot {}; mend them, or give another scheme or scheme=None",
                     name(), step);
}

}  // namespace ssvm::python
