<!-- Spark would look in ~/.m2 first, and fail where Maven has left a module's POM there without its jar. -->
<ivysettings>
  <settings defaultResolver="central"/>
  <resolvers>
    <ibiblio name="central" m2compatible="true"/>
  </resolvers>
</ivysettings>
