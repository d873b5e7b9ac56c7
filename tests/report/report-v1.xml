<?xml version='1.0' encoding='utf-8'?>
<testsuites tests="4" failures="1" errors="1" skipped="1" name="pacproof audit">
  <testsuite tests="3" failures="1" errors="1" skipped="0" name="R1">
    <properties>
      <property name="version" value="1" />
      <property name="seed" value="7" />
    </properties>
    <testcase classname="pacproof.R1" name="rounds">
      <system-out>it runs at least t rounds</system-out>
    </testcase>
    <testcase classname="pacproof.R1" name="update">
      <failure message="observed 1/2, required ≤ 1/3">observed 1/2, required ≤ 1/3
in round 2</failure>
    </testcase>
    <testcase classname="pacproof.R1" name="output">
      <error message="not reached">not reached</error>
    </testcase>
  </testsuite>
  <testsuite tests="1" failures="0" errors="0" skipped="1" name="waivers">
    <properties>
      <property name="version" value="1" />
      <property name="seed" value="7" />
    </properties>
    <testcase classname="pacproof.waivers" name="test-size">
      <skipped message="waived">waived</skipped>
    </testcase>
  </testsuite>
</testsuites>
