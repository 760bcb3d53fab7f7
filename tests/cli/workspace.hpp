#pragma once

#include <nlohmann/json.hpp>

#include "harness/harness.hpp"

namespace ssvm::test {

/// A scratch folder with e.ini: a sweep of six quick trials, each with three folds.
struct Workspace : testing::Test, Scratch {
  Workspace() {
    fs::copy(source_path("tests/cases/classes.txt"), *this / "classes.txt");
    fs::copy(source_path("tests/cases/sequences.txt"), *this / "sequences.txt");
    write("e.ini",
          "[data]\ntrain = classes.txt\n[objective]\nc = 0.01, 0.1, 1\nrisk = sum, mean\n[evaluation]\nfolds = 3\n");
  }

  nlohmann::json shown(const std::string& path) const {
    return nlohmann::json::parse(ok("ssvm show --format json " + path));
  }

  /// All but the timings.
  nlohmann::json results_in(const std::string& path) const {
    nlohmann::json trials = shown(path);
    for (nlohmann::json& trial : trials) trial.erase("train_seconds");
    return trials;
  }

  std::vector<std::string> statuses_in(const std::string& path) const {
    std::vector<std::string> statuses;
    for (const nlohmann::json& trial : shown(path)) statuses.push_back(trial["status"]);
    return statuses;
  }
};

}  // namespace ssvm::test
