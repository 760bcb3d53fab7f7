#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

const std::string sweep =
    "ssvm run e.ini --threads 2 --set oracle.name=slow --plugin-dir $BUILD/fixtures/working --out ";

struct Faults : Workspace {
  /// Stores the two quickest trials, starts the rest with a slow oracle, and signals them once they run.
  Outcome signalled(const std::string& signal) const {
    return run(
        sweep + "o --set objective.c=0.01 >/dev/null\nset -m\nWAIT_MICROSECONDS=20000 " + sweep +
        "o &\nuntil [ -n \"$(find o/trials -name '*.running' -size +0)\" ]; do sleep 0.01; done\nsleep 1\nkill -" +
        signal + " $!\nwait $!");
  }

  void expect_rerun_completes() const {
    ok(sweep + "o; " + sweep + "clean");
    EXPECT_EQ(results_in("o"), results_in("clean"));
    EXPECT_EQ(ok("ls o/trials"), ok("ls clean/trials"));
  }
};

TEST_F(Faults, ASignalKeepsWhatIsDoneAndSavesWhatIsRunning) {
  for (const std::string signal : {"INT", "TERM"}) {
    ok("rm -rf o");
    EXPECT_EQ(signalled(signal).status, 130);
    ASSERT_THAT(statuses_in("o"), ElementsAre("converged", "converged", "interrupted"));
    EXPECT_EQ(lines_of(ok("ssvm predict --plugin-dir $BUILD/fixtures/working o/" +
                          shown("o")[2]["model"].get<std::string>() + " classes.txt"))
                  .size(),
              lines_of(read("classes.txt")).size());
    expect_rerun_completes();
  }
}

TEST_F(Faults, AfterAKillTheSameCommandDoesWhatIsLeft) {
  EXPECT_EQ(signalled("KILL").status, 137);
  EXPECT_THAT(statuses_in("o"), ElementsAre("converged", "converged"));
  expect_rerun_completes();
}

TEST_F(Faults, AnUnfinishedModelGoesBesideAFinishedOne) {
  const std::string train =
      "ssvm train classes.txt -o m.h5 --set oracle.name=slow --plugin-dir $BUILD/fixtures/working";
  ok(train + "; echo mine > m.partial.h5; md5sum m.h5 m.partial.h5 > sums");
  for (int round = 0; round < 2; ++round) {
    const Outcome outcome = run("rm -f working; WORKING=working WAIT_MICROSECONDS=20000 " + train +
                                " &\nuntil [ -e working ]; do sleep 0.01; done\nkill -TERM $!\nwait $!");
    EXPECT_EQ(outcome.status, 130);
    EXPECT_THAT(outcome.err, HasSubstr("m.h5 is left as it was; this model is in m.partial-2.h5"));
  }
  EXPECT_THAT(statuses_in("m.partial-2.h5"), ElementsAre("interrupted"));
  EXPECT_EQ(run("ssvm train sequences.txt -o m.h5 --set oracle.name=faulty --set oracle.fault=throws --plugin-dir "
                "$BUILD/fixtures/faulty")
                .status,
            1);
  ok("md5sum -c sums");
}

TEST_F(Faults, ACrashingPluginFailsOnlyItsOwnTrial) {
  write("crash.ini", "[data]\ntrain = sequences.txt\n[oracle]\nname = faulty\nfault = none, crashes, nothing\n");
  const std::string line = "ssvm run crash.ini --out o --threads 2 --plugin-dir $BUILD/fixtures/faulty";
  EXPECT_NE(run(line).status, 0);
  const Outcome second = run(line);
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("retrying it alone"));
  EXPECT_THAT(statuses_in("o"), ElementsAre("converged", "failed", "converged"));
  EXPECT_THAT(shown("o")[1]["reason"].get<std::string>(),
              AllOf(HasSubstr("crashed"), HasSubstr("features 'chain', loss 'hamming' and oracle 'faulty'")));
  EXPECT_THAT(run(line).err, HasSubstr("0 to run"));
}

TEST_F(Faults, OneRerunIsEnoughHoweverManyTrialsCrash) {
  write("crash.ini",
        "[data]\ntrain = sequences.txt\n[oracle]\nname = faulty\nfault = crashes, none\n[objective]\nc = 1, 2\n");
  const std::string line = "ssvm run crash.ini --out o --threads 1 --plugin-dir $BUILD/fixtures/faulty";
  EXPECT_THAT(run(line).err, HasSubstr("crashed; the same command"));
  EXPECT_EQ(run(line).status, 1);
  EXPECT_THAT(statuses_in("o"), ElementsAre("failed", "failed", "converged", "converged"));
}

TEST_F(Faults, ATrialThatIsAlwaysKilledDoesNotBlockTheRest) {
  for (const std::string fault : {"killed", "kills-the-job"}) {
    write("kill.ini", "[data]\ntrain = sequences.txt\n[oracle]\nname = faulty\nfault = " + fault + ", none, nothing\n");
    const std::string line =
        "setsid --wait ssvm run kill.ini --threads 1 --plugin-dir $BUILD/fixtures/faulty --out " + fault;
    EXPECT_NE(run(line).status, 0);
    EXPECT_TRUE(statuses_in(fault).empty());
    EXPECT_NE(run(line).status, 0);
    EXPECT_THAT(statuses_in(fault), testing::Contains("converged").Times(2));
    EXPECT_THAT(run(line).err, HasSubstr("1 to run"));
  }
  EXPECT_THAT(ok("ssvm show killed"), HasSubstr("failed: it was killed when run alone"));
}

TEST_F(Faults, ATrialThatIsAlwaysInterruptedGoesLast) {
  const std::string line =
      "rm -f working; WORKING=working WAIT_MICROSECONDS=20000 ssvm run e.ini --threads 1 --out o "
      "--set oracle.name=slow --plugin-dir $BUILD/fixtures/working &\n"
      "until [ -e working ]; do sleep 0.01; done\nkill -TERM $!\nwait $!";
  for (const std::size_t tried : {1, 2, 3}) {
    EXPECT_EQ(run(line).status, 130);
    EXPECT_EQ(statuses_in("o").size(), tried);
  }
}

TEST_F(Faults, ATrialThatRanOutOfMemoryIsTriedAgain) {
  write("big.ini", "[data]\ntrain = sequences.txt\n[oracle]\nname = faulty\nfault = hungry, none\n");
  const std::string line = "ssvm run big.ini --out o --plugin-dir $BUILD/fixtures/faulty";
  for (int round = 0; round < 2; ++round) {
    const Outcome outcome = run("LITTLE_MEMORY=1 " + line);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("failed: there was not enough memory; the next run tries again"));
  }
  ok(line);
  EXPECT_THAT(statuses_in("o"), ElementsAre("converged", "converged"));
}

#ifndef SSVM_SANITIZED  // sanitizers reserve terabytes
TEST_F(Faults, OutOfMemoryWhileReadingIsSaidInWords) {
  const Outcome outcome = run("yes 'a 1:1 2:1 3:1 4:1' | (ulimit -v 400000; ssvm train - -o m.h5 --threads 1)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err, "ssvm: there was not enough memory\n");
}
#endif

TEST_F(Faults, ATableIsNotTakenForLabelsByAnSvmlightModel) {
  write("table.csv", "x,y\n1.5,2\n3,4\n");
  ok("ssvm train classes.txt -o m.h5");
  const Outcome outcome = run("ssvm predict m.h5 table.csv");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("table.csv:1: no line has an INDEX:VALUE feature"));
}

TEST_F(Faults, WhenWritesFailNoFileIsHarmed) {
  ok("ssvm run e.ini --out o --set objective.c=1; ssvm train classes.txt -o m.h5; md5sum o/results.h5 o/trials/* m.h5 "
     "> sums");
  // A limit on the size of files stands in for a full disk.
  for (const std::string line : {"ssvm run e.ini --out o", "ssvm train sequences.txt -o m.h5"}) {
    const Outcome outcome = run("ulimit -f 8; " + line);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("ssvm: cannot write "), HasSubstr("File too large")));
  }
  EXPECT_EQ(ok("md5sum --quiet -c sums; find . -name '*.part' -o -name '*.running'"), "");
}

TEST_F(Faults, AReadOnlyFolderGivesAClearMessageAndCanBeShown) {
  ok("ssvm run e.ini --out o --set objective.c=1; rm o/results.h5; chmod -R a-w o");
  // Root may write anywhere, unless it gives up the capability.
  const std::string as_user = "$([ $(id -u) != 0 ] || echo setpriv --bounding-set=-dac_override) ";
  const Outcome outcome = run(as_user + "ssvm run e.ini --out o");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write o/sweep.h5: Permission denied"));
  EXPECT_THAT(ok(as_user + "ssvm show o; chmod -R u+w o"), HasSubstr("converged"));
}

TEST_F(Faults, AReaderOfTheIndexKeepsItsViewAndIsMentioned) {
  ok("ssvm run e.ini --out o --set objective.c=1; cp o/results.h5 before.h5");
  // This is the lock that HDF5 takes for h5py.
  const Outcome outcome = run("exec 7< o/results.h5; flock -s 7; ssvm run e.ini --out o && cmp before.h5 - <&7");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("o/results.h5 is open in another program"));
  EXPECT_THAT(ok("h5dump -H o/results.h5"), HasSubstr("( 6 )"));
}

TEST_F(Faults, TwoRunsOnOneFolderShareTheWork) {
  ok("export WAIT_MICROSECONDS=20\n" + sweep + "o 2> first &\n" + sweep + "o 2> second\nwait $!");
  EXPECT_EQ(ok("cat first second | grep -c '^\\['"), "6\n");
  expect_rerun_completes();
}

#ifndef SSVM_SANITIZED  // whose shadow memory fits under no such limit
TEST_F(Faults, AnExampleThatCannotFitInMemoryIsRefusedBeforeItFillsAny) {
  write("small.fasta", ">a\nAC-T\n>b\nACGT\n");
  write("large.fasta", ">a\n" + std::string(20'000, 'A') + "\n>b\n" + std::string(20'000, 'C') + "\n");
  ok("ssvm train small.fasta -o m.h5");
  const Outcome outcome = run("ulimit -v 4000000; ssvm predict m.h5 large.fasta --threads 1");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("large.fasta:1"), HasSubstr("needs about 9.6 GB")));
}
#endif

TEST_F(Faults, InputThatWouldHangTheReaderIsRefusedWithItsLine) {
  write("words", "a X\nb Y\n\n" + std::string(60, 'a') + " X\nc Y\n");
  write("slow.template", "B\nU0:%t[0,0,\"a*a*a*a*a*a*a*a*a*a*a*a*b\"]\n");
  const Outcome backtracking = run("ssvm train words -o m.h5 --set data.template=slow.template");
  EXPECT_EQ(backtracking.status, 2);
  EXPECT_THAT(backtracking.err, AllOf(HasSubstr("slow.template:2"), HasSubstr("backtracks")));

  std::string opens;
  for (int depth = 0; depth < 5000; ++depth) opens += "(A ";
  write("trees", "(ROOT (B (NN y)))\n(ROOT " + opens + "(NN x)" + std::string(5001, ')') + "\n");
  const Outcome deep = run("ssvm train trees -o m.h5");
  EXPECT_EQ(deep.status, 2);
  EXPECT_THAT(deep.err, HasSubstr("trees:2: the brackets are nested"));
}

}  // namespace
}  // namespace ssvm::test
