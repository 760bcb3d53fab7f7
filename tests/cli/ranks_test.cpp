#include <fmt/format.h>

#include <barrier>
#include <thread>

#include "cli/workspace.hpp"
#include "harness/trials.hpp"
#include "support/parallel.hpp"
#include "sweep/cluster.hpp"

namespace ssvm::test {
namespace {

struct Ranks : Workspace {
  /// Shared memory only. Open MPI's own leaks are not ours to find.
  static std::string mpirun(int ranks) {
    return fmt::format(
        "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl "
        "self,vader "
        "--mca oob_tcp_if_include lo -n {} ",
        ranks);
  }
};

TEST_F(Ranks, ASweepGivesTheSameBitsAndOneTable) {
  ok("ssvm run e.ini --out alone");
  for (const int ranks : {1, 2, 3}) {
    const std::string folder = fmt::format("on{}", ranks);
    EXPECT_THAT(lines_of(ok(mpirun(ranks) + "ssvm run e.ini --out " + folder)),
                testing::Contains(HasSubstr("status")).Times(1));
    EXPECT_EQ(results_in(folder), results_in("alone"));
    EXPECT_THAT(read(folder + "/report.html"), HasSubstr("6 trials: 6 converged"));
  }
}

TEST_F(Ranks, OneTrialReachesTheSameCertifiedOptimum) {
  for (const std::string kernel : {"linear", "rbf"}) {
    const std::string sets =
        " --set solver.name=one-slack --set solver.tolerance=1e-6 --set objective.rescaling=slack --set "
        "objective.risk=mean --set objective.c=5 "
        "--set evaluation.folds=2 --set kernel.name=" +
        kernel;
    ok("ssvm train sequences.txt -o alone.h5" + sets);
    const nlohmann::json alone = shown("alone.h5")[0];
    ok(mpirun(2) + "ssvm train sequences.txt -o two.h5" + sets + "\n" + mpirun(3) +
       "ssvm run e.ini --out three --set data.train=sequences.txt" + sets);
    for (const nlohmann::json& shared : {shown("two.h5")[0], shown("three")[0]}) {
      EXPECT_EQ(shared["status"], "converged");
      EXPECT_NEAR(shared["primal"], alone["primal"], 1e-6 * alone["primal"].get<double>());
      EXPECT_LE(shared["dual"], alone["primal"]);
      EXPECT_EQ(shared["oracle_calls"].get<int>() / shared["passes"].get<int>(),
                alone["oracle_calls"].get<int>() / alone["passes"].get<int>());
    }
  }
}

TEST_F(Ranks, AfterARankDiesTheSameCommandFinishes) {
  const std::string sweep =
      "ssvm run e.ini --threads 1 --set oracle.name=slow --plugin-dir $BUILD/fixtures/working --out ";
  const Outcome died =
      run("WAIT_MICROSECONDS=20000 " + mpirun(2) + sweep +
          "o &\nuntil [ \"$(find o/trials -name '*.running' -size +0 | wc -l)\" = 2 ]; do sleep 0.01; done\n"
          "kill -KILL $(cat /proc/$!/task/*/children | cut -d' ' -f2)\nwait $!");
  EXPECT_NE(died.status, 0);
  ok(mpirun(2) + sweep + "o; " + sweep + "clean");
  EXPECT_EQ(results_in("o"), results_in("clean"));
}

TEST_F(Ranks, ASignalToAnyRankInterruptsAll) {
  const std::string slow = " --threads 1 --set oracle.name=slow --plugin-dir $BUILD/fixtures/working";
  const auto signalled = [&](const std::string& command, int rank) {
    // Each rank leaves its process ID, and the oracle leaves a file once it is at work.
    return run("rm -rf o m.h5 working; WORKING=working WAIT_MICROSECONDS=20000 " + mpirun(2) +
               "bash -c 'echo $$ > pid$OMPI_COMM_WORLD_RANK; exec \"$@\"' - " + command + slow +
               " &\nuntil [ \"$(sort -u working | wc -l)\" = 2 ]; do sleep 0.01; done\n" +
               fmt::format("kill -TERM $(cat pid{})\nwait $!", rank));
  };
  for (const int rank : {0, 1}) {
    EXPECT_EQ(signalled("ssvm run e.ini --out o", rank).status, 130);
    EXPECT_THAT(statuses_in("o"), ElementsAre("interrupted", "interrupted"));
    EXPECT_EQ(signalled("ssvm train classes.txt -o m.h5 --set solver.name=one-slack", rank).status, 130);
    EXPECT_THAT(statuses_in("m.h5"), ElementsAre("interrupted"));
  }
}

TEST_F(Ranks, TheLeaderAloneDecidesWhenToStop) {
  // Two threads stand for ranks. The follower would pick another w, and stop sooner.
  const Plan plan = plan_for({case_data("sequences.txt"), "solver.name=one-slack"});
  const Trial& trial = plan.trials[0];
  std::barrier meeting(2);
  std::array<std::span<double>, 2> offered;
  const auto train_as = [&](std::size_t rank) {
    const auto exchange = [&, rank](const std::function<void()>& act) {
      return [&, rank, act](std::span<double> values) {
        offered.at(rank) = values;
        meeting.arrive_and_wait();
        if (rank == 0) act();
        meeting.arrive_and_wait();
      };
    };
    LearnerOptions options = trial.options;
    Control control;
    control.share = {rank, 2,
                     exchange([&] { std::ranges::transform(offered[0], offered[1], offered[0].begin(), std::plus()); }),
                     exchange([&] { std::ranges::copy(offered[0], offered[1].begin()); })};
    if (rank == 1) options.c = 3 * options.cost();
    if (rank == 1) options.tolerance = 0.5;
    Summary summary;
    with_threads(1, [&] {
      summary = train(trial.problem(trial.task->train()), trial.task->train().data().all(), options, control).summary;
    });
    return summary;
  };
  const std::jthread follower(train_as, 1);
  const Summary shared = train_as(0);
  const Summary alone = run_trial(trial).record.summary;
  EXPECT_EQ(shared.status, "converged");
  EXPECT_LE(shared.dual, alone.primal);
  EXPECT_GE(shared.primal, alone.dual);
}

TEST_F(Ranks, TasksThatCannotReachEachOtherAreRefused) {
  for (const std::string variable : {"PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const Outcome several = run(variable + "=4 ssvm run e.ini --out o");
    EXPECT_EQ(several.status, 2);
    EXPECT_THAT(several.err, AllOf(HasSubstr(variable + " is 4"), HasSubstr("--shard")));
    ok(variable + "=4 ssvm run e.ini --out shards --shard 1/4");
    const Outcome one = run(variable + "=1 PMIX_RANK=0 LD_DEBUG=files ssvm train classes.txt -o m.h5");
    EXPECT_EQ(one.status, 0);
    EXPECT_THAT(one.err, Not(HasSubstr("mpi.so")));
  }
  EXPECT_FALSE(fs::exists(*this / "o"));
}

TEST_F(Ranks, EachTakesItsShareOfTheCpusThatItMayUse) {
  EXPECT_EQ(fair_thread_count(std::vector(8, 4)), 2);
  EXPECT_EQ(fair_thread_count(std::vector(6, 1)), 6);
  EXPECT_EQ(fair_thread_count(std::vector(30, 10)), 3);
  EXPECT_EQ(fair_thread_count(std::vector(2, 3)), 1);
}

TEST_F(Ranks, ShardsAddUpToTheSweep) {
  ok("ssvm run e.ini --out alone; ssvm run e.ini --out o --shard 1/3");
  EXPECT_EQ(shown("o").size(), 2);
  ok("ssvm run e.ini --out o --shard 2/3 &\nssvm run e.ini --out o --shard 3/3\nwait $!");
  EXPECT_EQ(results_in("o"), results_in("alone"));
  EXPECT_THAT(read("o/report.html"), HasSubstr("6 trials: 6 converged"));
}

TEST_F(Ranks, TheSlurmScriptsRunTheirShare) {
  ok("SLURM_ARRAY_TASK_ID=1 SLURM_CPUS_PER_TASK=1 bash $SOURCE/examples/slurm/array.sbatch e.ini --out o; bash -n "
     "$SOURCE/examples/slurm/mpi.sbatch");
  EXPECT_EQ(shown("o").size(), 1);
}

TEST_F(Ranks, APlainRunLoadsNoMpi) {
  EXPECT_THAT(run("LD_DEBUG=files ssvm train classes.txt -o m.h5").err,
              AllOf(HasSubstr("libhdf5"), Not(HasSubstr("mpi.so"))));
}

}  // namespace
}  // namespace ssvm::test
