#include <fmt/format.h>

#include "cli/workspace.hpp"
#include "store/checkpoint.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

/// Noise, which takes many passes. A run that is to be cut short waits in each call of the oracle, so that it
/// outlasts its signal on any machine. The others do not wait.
struct LongTrial : Workspace {
  LongTrial() {
    Random random(0);
    std::string text;
    for (int line = 0; line < 3 * 200; ++line) {
      text += fmt::format("{} qid:{}", 1 + random.below(4), line / 3);
      for (int feature = 1; feature <= 10; ++feature) text += fmt::format(" {}:{:.3f}", feature, random.normal());
      text += '\n';
    }
    write("noise.txt", text);
    write("long.ini", "[data]\ntrain = noise.txt\n");
  }

  /// Signals the command some time after it has written a new checkpoint, unless it ends first.
  Outcome cut_short(const std::string& command, const std::string& signal, double delay) const {
    return run(fmt::format(
        "touch begun; WAIT_MICROSECONDS=10000 {} & "
        "until [ -n \"$(find . -name '*.checkpoint-0' -newer begun)\" ] || ! kill -0 $!; do sleep 0.02; done; "
        "sleep {:.3f}; kill -{} $!; wait $!",
        command, delay, signal));
  }

  const std::string plugins = "--plugin-dir $BUILD/fixtures/working";
  const std::string settings = plugins + " --threads 2 --set oracle.name=slow --set solver.tolerance=1e-10";
};

TEST_F(LongTrial, KilledAtRandomMomentsEndsOnTheBitsOfAnUnbrokenRun) {
  const std::string limited = settings + " --set solver.max_passes=20";
  const auto scores_of = [&](const std::string& model) {
    return ok(fmt::format("ssvm predict {} noise.txt --scores {}", model, plugins));
  };
  ok("ssvm train noise.txt -o whole.h5 " + limited);
  ASSERT_EQ(shown("whole.h5")[0]["passes"], 20);
  const std::string scores = scores_of("whole.h5");
  Random random(0);
  for (const std::string command : {"train noise.txt -o m.h5", "run long.ini --out o"}) {
    const std::string line = fmt::format("ssvm {} {}", command, limited);
    EXPECT_EQ(cut_short(line, "TERM", 0.2 * random.uniform()).status, 130);
    EXPECT_THAT(cut_short(line, "KILL", 0.4 * random.uniform()).err, HasSubstr("going on from this checkpoint"));
    ok(line);
    EXPECT_TRUE(scores_of(command.back() == 'o' ? "o" : "m.h5") == scores) << command;
    EXPECT_EQ(ok("find . -name '*checkpoint*'"), "");
  }
}

TEST_F(LongTrial, AForeignFileInACheckpointsPlaceIsLeftAlone) {
  const std::string line = "ssvm train noise.txt -o m.h5 " + settings;
  for (const std::string name : {"m.h5.checkpoint-0", "m.h5.checkpoint-0.part"}) {
    write(name, "mine");
    ok(line + " --set solver.max_passes=2");
    EXPECT_EQ(read(name), "mine");
    CheckpointFile(*this / "m.h5", 0, "a fit").save([](Archive& /*archive*/) {});
    EXPECT_EQ(read(name), "mine");
    ok("rm " + name);
  }
}

TEST_F(LongTrial, ADamagedOrStaleCheckpointIsIgnored) {
  const std::string line = "ssvm train noise.txt -o m.h5 " + settings;
  cut_short(line, "KILL", 0);
  const std::string whole = read("m.h5.checkpoint-0");
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const auto& [bytes, cause] : {std::pair(whole, "of other settings"), std::pair(flipped, "damaged"),
                                     std::pair(whole.substr(0, 999), "damaged")}) {
    write("m.h5.checkpoint-0", bytes);
    const Outcome outcome = run(line + " --set solver.max_passes=2");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(std::string("m.h5.checkpoint-0: the checkpoint is ") + cause));
    EXPECT_EQ(shown("m.h5")[0]["passes"], 2);
  }
}

TEST_F(Workspace, TrainStartsFromAModelEvenInItsPlace) {
  ok("ssvm train sequences.txt -o m.h5 --set features.hidden=2");
  const nlohmann::json earlier = shown("m.h5")[0];
  EXPECT_EQ(earlier["status"], "local");
  EXPECT_EQ(earlier["rounds"].back()["primal"], earlier["primal"]);
  EXPECT_FALSE(earlier.contains("gap"));
  ok("ssvm train sequences.txt -o m.h5 --start-from m.h5 --set features.hidden=2 --set experiment.seed=5");
  EXPECT_LE(shown("m.h5")[0]["rounds"][0]["primal"].get<double>(), 1.000001 * earlier["primal"].get<double>());
  EXPECT_THAT(ok("ssvm show m.h5 --top-features 1"), HasSubstr(" #2"));
}

}  // namespace
}  // namespace ssvm::test
