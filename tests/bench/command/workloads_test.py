"""Every workload reaches the same checksum under every collector, and its Java twin reaches it too."""
import json
import shutil
import subprocess
import unittest
from pathlib import Path

from calling import HAS_BOEHM, JAVAC, QUICK, SOURCE, CommandTest

SCALE, LIVE = "0.002", "0.02"
SMALL = [f"--scale={SCALE}", f"--live={LIVE}"]
TWINS = {
    "churn": "85e400c237ea6476",
    "trees": "012faa78bda9d480",
    "gcbench": "76be07e2d1d26990",
    "cache": "d7506a74461f3b00",
    "ring": "a388de8ac19ecfa0",
    "shuffle": "0a4e21559854731c",
    "compiler": "d808a0bb343f3d77",
    "tables": "00000000007b466e",
    "versions": "850ffbda5fa426d8",
    "history": "9b10eb87e5d76dae",
    "graph": "c7ab822343efe989",
    "lru": "5fe15901bcd05518",
}
OTHERS = {
    "pipeline": "3ffb1616a6e56700",
    "map": "3dba226cf4e69dda",
    "dials": "48faa236b5c73d9b",
}
NOT_ON_BOEHM = {"images": "d92da2854a5405a9"}


class Workloads(CommandTest):
    def assert_checksums(self, collectors, *flags):
        rows = self.figures("compare", *SMALL, "--heap=16m", f"--collectors={collectors}", *flags)
        expected = TWINS | OTHERS | ({} if collectors == "boehm" else NOT_ON_BOEHM)
        self.assertEqual({(row["workload"], row["checksum"]) for row in rows}, {*expected.items()})

    def test_every_collector_reaches_the_checksums(self):
        self.assert_checksums("g1" if QUICK else "g1,serial,parallel,cms")

    @unittest.skipUnless(HAS_BOEHM, "built without libgc")
    def test_boehm_reaches_the_checksums(self):
        self.assert_checksums("boehm")

    @unittest.skipUnless(HAS_BOEHM, "built without libgc")
    def test_a_workload_that_boehm_cannot_run_is_refused_with_the_call_that_it_lacks(self):
        done = self.rgc("compare", "images", "--collectors=g1,boehm", status=2)
        self.assertIn("images uses rgc_hash, which Boehm's collector lacks", done.stderr)
        self.assertRegex(self.rgc("list").stdout, r"images .*not on boehm")

    @unittest.skipUnless(HAS_BOEHM and shutil.which("cc"), "built without libgc")
    def test_the_build_leaves_out_whatever_needs_more_than_the_shim(self):
        sources = {
            "plain": "return !rgc_new_bytes(m->t, 1);",
            "direct": "return rgc_finalizers_run(m->t, 0);",
            "typed": "rgc_range range = {0}; return 0;",
            "indirect": "bool helper(rgc_thread *t); return helper(m->t);",
        }
        folder = Path(self.folder)
        (folder / "in").mkdir()
        include = '#include "workloads/mutator.h"\n'
        (folder / "in/helper.c").write_text(include + "bool helper(rgc_thread *t) { return rgc_pin(t, t); }")
        for name, body in sources.items():
            (folder / f"in/{name}.c").write_text(f"{include}static uint64_t run(mutator *m) {{ {body} }}\n"
                                                 f"const workload {name} = {{.run = run}};")
        shim = SOURCE / "bench/peers/boehm"
        subprocess.run(["cmake", f"-DCOMPILE=cc;-D_GNU_SOURCE;-I{shim};-I{SOURCE}", "-DBOEHM_LIBRARY=-lgc",
                        f"-DSOURCES={';'.join(map(str, sorted(folder.glob('in/*'))))}",
                        "-P", shim / "select.cmake"], cwd=folder, check=True)
        self.assertEqual((folder / "left_out.h").read_text().splitlines(),
                         ['LEFT_OUT(direct, "rgc_finalizers_run")', 'LEFT_OUT(indirect, "rgc_pin")',
                          'LEFT_OUT(typed, "rgc_range")'])

    def test_workloads_root_what_they_need_when_objects_move_often(self):
        self.assert_checksums("g1", "--stress=19997" if QUICK else "--stress=499")

    def test_threads_that_share_objects_agree_at_any_number(self):
        rows = self.figures("sweep", *OTHERS, "images", *SMALL, "--heap=24m", "--verify=on",
                            "--vary=threads=1,8", "--runs=1")
        self.assertEqual([row["checksums_differ"] for row in rows], [False] * 16)

    @unittest.skipIf(QUICK or not JAVAC, "needs a JDK")
    def test_the_java_twins_reach_the_checksums(self):
        subprocess.run([JAVAC, "-d", self.folder, *SOURCE.glob("bench/peers/*.java")], check=True)
        for name, checksum in TWINS.items():
            done = self.rgc("-XX:TieredStopAtLevel=1", f"-Dlive={LIVE}", "-cp", self.folder, "Suite", name,
                            2, 1, SCALE, 0, program=Path(JAVAC).with_name("java"))
            self.assertEqual(json.loads(done.stdout)["checksum"], checksum, name)

    @unittest.skipIf(QUICK or not JAVAC or not Path("/proc/self/schedstat").exists(), "needs a JDK")
    def test_the_cpu_time_of_hotspots_collector_is_a_part_of_the_whole(self):
        row, = self.figures("compare", "history", "--scale=0.2", "--live=0.02", "--heap=16m", "--runs=1",
                            "--collectors=hotspot-g1")
        self.assertTrue(0 < row["collector_cpu_ms"] <= row["cpu_ms"], row)


if __name__ == "__main__":
    unittest.main()
