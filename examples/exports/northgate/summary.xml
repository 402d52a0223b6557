<?xml version="1.0" encoding="UTF-8"?>
<ClinicalDocument xmlns="urn:hl7-org:v3" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <typeId root="2.16.840.1.113883.1.3" extension="POCD_HD000040"/>
  <templateId root="2.16.840.1.113883.10.20.22.1.1" extension="2015-08-01"/>
  <effectiveTime value="20240312170000-0500"/>
  <recordTarget>
    <patientRole>
      <id root="2.25.310287441985207643119024775310266401" extension="R-4471"/>
      <patient>
        <name><given>Odile</given><family>Marchbank</family></name>
        <administrativeGenderCode code="F" codeSystem="2.16.840.1.113883.5.1"/>
        <birthTime value="19560214"/>
      </patient>
    </patientRole>
  </recordTarget>
  <component>
    <structuredBody>
      <component>
        <section>
          <code code="30954-2" codeSystem="2.16.840.1.113883.6.1"/>
          <title>Results</title>
          <entry>
            <organizer classCode="BATTERY" moodCode="EVN">
              <statusCode code="completed"/>
              <component>
                <observation classCode="OBS" moodCode="EVN">
                  <code code="2160-0" codeSystem="2.16.840.1.113883.6.1" displayName="Creatinine"/>
                  <statusCode code="completed"/>
                  <effectiveTime value="20240312091500-0500"/>
                  <value xsi:type="PQ" value="1.2" unit="mg/dL"/>
                </observation>
              </component>
            </organizer>
          </entry>
        </section>
      </component>
      <component>
        <section>
          <code code="8716-3" codeSystem="2.16.840.1.113883.6.1"/>
          <title>Vital signs</title>
          <entry>
            <organizer classCode="CLUSTER" moodCode="EVN">
              <statusCode code="completed"/>
              <component>
                <observation classCode="OBS" moodCode="EVN">
                  <code code="29463-7" codeSystem="2.16.840.1.113883.6.1" displayName="Body weight"/>
                  <statusCode code="completed"/>
                  <effectiveTime value="20240312090000-0500"/>
                  <value xsi:type="PQ" value="154" unit="[lb_av]"/>
                </observation>
              </component>
              <component>
                <observation classCode="OBS" moodCode="EVN">
                  <code code="8310-5" codeSystem="2.16.840.1.113883.6.1" displayName="Body temperature"/>
                  <statusCode code="completed"/>
                  <effectiveTime value="20240312090000-0500"/>
                  <value xsi:type="PQ" value="98.6" unit="Cel"/>
                </observation>
              </component>
            </organizer>
          </entry>
        </section>
      </component>
    </structuredBody>
  </component>
</ClinicalDocument>
