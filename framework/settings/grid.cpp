#include "settings/grid.hpp"

#include <algorithm>

#include "data/limits.hpp"
#include "host/kernel_plugins.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

std::vector<Key> known_keys(const Registry& registry) {
  std::vector<Key> known(host_keys().begin(), host_keys().end());
  for (const Plugin& plugin : registry.plugins()) {
    for (const ssvm_option& option : plugin.declared_options()) known.push_back(Key::of_plugin(plugin.kind, option));
  }
  return known;
}

/// Its own, and those of the file that it does not replace.
std::vector<const Assignment*> assignments_of(const Experiment& experiment, const NamedSection& variant) {
  std::vector<const Assignment*> axes;
  for (const Assignment& shared : experiment.assignments) {
    if (std::ranges::count(variant.assignments, shared.key, &Assignment::key) == 0) axes.push_back(&shared);
  }
  for (const Assignment& own : variant.assignments) axes.push_back(&own);
  return axes;
}

/// Why one of the files that it names cannot be there.
std::optional<std::string> missing_file(const Assignment& assignment) {
  for (const std::string& value : assignment.values) {
    try {
      const std::string path = assignment.path(value);
      if (!value.empty() && path != "-" && is_absent(path))
        return fmt::format("{}: there is no file {}", assignment.origin, path);
    } catch (const UnsetVariable& error) {
      return error.what();
    }
  }
  return std::nullopt;
}

std::optional<std::string> reason_to_skip(const Experiment& experiment, const NamedSection& variant,
                                          std::span<const Key> known) {
  const std::vector<const Assignment*> assignments = assignments_of(experiment, variant);
  const auto says_skip = [&](const Assignment* one) {
    return one->key == "data.if_missing" &&
           Point(experiment, {{one->key, {one, 0}}}).options().if_missing == TrialOptions::IfMissing::skip;
  };
  if (std::ranges::none_of(assignments, says_skip)) return std::nullopt;
  for (const Assignment* assignment : assignments) {
    const auto key = std::ranges::find(known, assignment->key, &Key::name);
    if (key == known.end() || key->type != SSVM_FILE) continue;
    if (auto reason = missing_file(*assignment)) return reason;
  }
  return std::nullopt;
}

void add_points(const Experiment& experiment, const NamedSection& variant, std::vector<GridPoint>& points) {
  const std::vector<const Assignment*> axes = assignments_of(experiment, variant);
  std::size_t count = 1;
  for (const Assignment* axis : axes) {
    count *= axis->values.size();
    if (points.size() + count > limits::trials) {
      refuse("{}: with this list the sweep passes the limit of {} trials", axis->origin, limits::trials);
    }
  }
  for (std::size_t number = 0; number < count; ++number) {
    Point::Choices& choices = points.emplace_back(GridPoint{variant.name, {}}).choices;
    for (std::size_t period = count; const Assignment* axis : axes) {
      period /= axis->values.size();
      choices[axis->key] = {axis, number / period % axis->values.size()};
    }
  }
}

}  // namespace

std::vector<const Assignment*> assignments_of(const Experiment& experiment) {
  std::vector<const Assignment*> all;
  all.reserve(experiment.assignments.size());
  for (const Assignment& assignment : experiment.assignments) all.push_back(&assignment);
  for (const NamedSection& variant : experiment.variants) {
    for (const Assignment& assignment : variant.assignments) all.push_back(&assignment);
  }
  return all;
}

Experiment without_missing_variants(Experiment experiment, const Registry& registry, Notes& notes) {
  const std::vector<Key> known = known_keys(registry);
  std::vector<NamedSection> kept;
  std::vector<std::pair<std::string, std::vector<std::string>>> skipped;  // by reason
  for (const NamedSection& variant : experiment.variants) {
    const std::optional<std::string> reason = reason_to_skip(experiment, variant, known);
    if (!reason) {
      kept.push_back(variant);
      continue;
    }
    if (skipped.empty() || skipped.back().first != *reason) skipped.push_back({*reason, {}});
    skipped.back().second.push_back(cite(variant.name));
  }
  if (kept.empty() && !skipped.empty()) refuse("{}; no variant has all its files", skipped.front().first);
  for (const auto& [reason, names] : skipped) notes.push_back(Note::warning("{}; skipping {}", reason, join(names)));
  experiment.variants = std::move(kept);
  return experiment;
}

void check_keys(const Experiment& experiment, const Registry& registry) {
  const std::vector<Key> known = known_keys(registry);
  const auto assignments = assignments_of(experiment);
  // A missing plugin is the likelier cause of an unknown option, so names are looked at first.
  for (const Assignment* assignment : assignments) {
    const std::string kind = assignment->key.substr(0, assignment->key.find('.'));
    if (assignment->key != kind + ".name" || std::ranges::count(plugin_kinds, kind) == 0) continue;
    for (const std::string& value : assignment->values) {
      for (const std::string& name : kind == "kernel" ? kernel_terms_in(value) : std::vector{value}) {
        if (lower_case(name) != "auto" && registry.find(kind, name) == nullptr)
          refuse("{}: {}", assignment->origin, registry.explain_missing(kind, name));
      }
    }
  }
  for (const Assignment* assignment : assignments) {
    if (std::ranges::count(known, assignment->key, &Key::name) == 0) refuse_unknown_key(*assignment, known);
    const auto key = std::ranges::find(host_keys(), assignment->key, &Key::name);
    if (key == host_keys().end() || key->type == SSVM_FILE) continue;
    for (const std::string& value : assignment->values) key->parse(*assignment, value);
    if (has_word("experiment.name evaluation.select evaluation.search evaluation.outer_folds data.if_missing "
                 "data.if_mismatch",
                 key->name) &&
        assignment->values.size() > 1) {
      refuse("{}: {} takes one value; put it in quotes if it holds a comma", assignment->origin, key->name);
    }
  }
}

std::vector<GridPoint> grid_of(const Experiment& experiment) {
  std::vector<GridPoint> points;
  if (experiment.variants.empty()) add_points(experiment, {}, points);
  for (const NamedSection& variant : experiment.variants) add_points(experiment, variant, points);
  return points;
}

}  // namespace ssvm
