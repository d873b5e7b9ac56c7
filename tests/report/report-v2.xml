<?xml version='1.0' encoding='utf-8'?>
<testsuites tests="4" failures="1" errors="1" time="2.000" name="pacproof audit">
  <testsuite tests="3" failures="1" errors="1" skipped="0" time="1.500" name="R1">
    <properties>
      <property name="version" value="2" />
      <property name="seed" value="7" />
    </properties>
    <testcase classname="pacproof.R1" name="rounds" time="0.500">
      <system-out>it runs at least t rounds</system-out>
    </testcase>
    <testcase classname="pacproof.R1" name="update" time="0.500">
      <failure message="observed 1/2, required ≤ 1/3">observed 1/2, required ≤ 1/3
in round 2</failure>
    </testcase>
    <testcase classname="pacproof.R1" name="output" time="0.500">
      <error message="not reached">not reached</error>
    </testcase>
  </testsuite>
  <testsuite tests="1" failures="0" errors="0" skipped="1" time="0.500" name="waivers">
    <properties>
      <property name="version" value="2" />
      <property name="seed" value="7" />
    </properties>
    <testcase classname="pacproof.waivers" name="test-size" time="0.500">
      <skipped message="waived">waived</skipped>
    </testcase>
  </testsuite>
</testsuites>
