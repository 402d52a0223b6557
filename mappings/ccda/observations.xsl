<?xml version="1.0" encoding="UTF-8"?>
<!-- Observations: what kind each is, and its value. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:h="urn:hl7-org:v3" xmlns:sdtc="urn:hl7-org:sdtc" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="h sdtc xsi k m re set">

  <!-- The SNOMED CT and LOINC codes that say only that the value is a problem. -->
  <xsl:variable name="problem-types" select="' 55607006 64572001 282291009 404684003 409586006 418799008 248536006
      75326-9 75323-6 29308-4 75321-0 75322-8 75325-1 75318-6 75315-2 75314-5 75312-9 75313-7 75317-8 '"/>

  <!-- A status, severity, criticality or priority says something of its parent, not of the patient. -->
  <func:function name="m:is-qualifier">
    <xsl:param name="observation"/>
    <func:result select="$observation[parent::h:entryRelationship][m:follows(., ' 5 6 8 28 47 143 145 ')
        or contains(' 33999-4 SEV 82606-5 11323-3 ', concat(' ', h:code/@code, ' '))]"/>
  </func:function>

  <xsl:template match="h:observation">
    <xsl:choose>
      <xsl:when test="h:value/@xsi:type = 'PQ' and not(h:entryRelationship or h:targetSiteCode or h:methodCode)">
        <xsl:apply-templates select="h:value" mode="value"/>
      </xsl:when>
      <xsl:when test="h:value[@value or contains(@xsi:type, 'PQ')]"><xsl:call-template name="result"/></xsl:when>
      <xsl:when test="m:is-qualifier(.)"><xsl:apply-templates select="." mode="quantities"/></xsl:when>
      <xsl:when test="m:follows(., ' 7 90 ') or m:in-section(' 48765-2 ') and not(ancestor::h:observation)
          or h:participant/@typeCode = 'CSM' and h:value[@code][contains($allergy-types, concat(' ', @code, ' '))]">
        <xsl:call-template name="allergy"/>
      </xsl:when>
      <xsl:when test="m:follows(., ' 4 46 68 73 80 ') or not(m:follows(., ' 2 9 13 27 38 67 74 78 79 85 ')
          or @moodCode = 'GOL')
          and (h:code[@code][contains($problem-types, concat(' ', @code, ' '))] or not(ancestor::h:observation)
               and (h:code/@code = 'ASSERTION' or not(h:code/@code)) and m:in-section(' 11450-4 11348-0 10157-6 '))">
        <xsl:call-template name="diagnosis"/>
      </xsl:when>
      <xsl:otherwise><xsl:call-template name="result"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template name="result">
    <xsl:choose>
      <xsl:when test="h:targetSiteCode or h:methodCode"><xsl:call-template name="under-conditions"/></xsl:when>
      <xsl:otherwise><xsl:apply-templates select="." mode="datum"/></xsl:otherwise>
    </xsl:choose>
    <xsl:if test="h:entryRelationship and not(m:has-parts())"><xsl:call-template name="related"/></xsl:if>
  </xsl:template>

  <func:function name="m:has-parts">
    <func:result select="@moodCode = 'EVN' and h:entryRelationship[@typeCode = 'COMP']/h:observation/h:value"/>
  </func:function>

  <xsl:template match="h:observation" mode="datum">
    <xsl:variable name="values" select="h:value[@value or @code or @displayName or * or normalize-space()]"/>
    <xsl:choose>
      <!-- A test that was done, with any result beside it. -->
      <xsl:when test="m:follows(., ' 13 ') or parent::h:entry and m:in-section(' 47519-4 ')">
        <xsl:if test="m:codes(h:code) or m:is-named(m:label(h:code))">
          <xsl:call-template name="procedure-node"/>
        </xsl:if>
        <xsl:apply-templates select="$values | h:value[contains(@xsi:type, 'PQ')]" mode="value"/>
        <xsl:if test="m:has-parts()"><xsl:call-template name="related"/></xsl:if>
      </xsl:when>
      <xsl:when test="h:entryRelationship and m:has-parts()">
        <measurement>
          <xsl:call-template name="node"/>
          <xsl:apply-templates select="h:code[1]" mode="coded"/>
          <xsl:apply-templates select="$values | h:value[contains(@xsi:type, 'PQ')]" mode="value"/>
          <xsl:call-template name="related"/>
        </measurement>
      </xsl:when>
      <xsl:when test="$values or h:value[contains(@xsi:type, 'PQ')]">
        <xsl:apply-templates select="h:value" mode="value"/>
      </xsl:when>
      <xsl:when test="m:codes(h:code) != 'ASSERTION' or @moodCode != 'EVN' and m:is-named(m:label(h:code, h:text))">
        <xsl:call-template name="no-value"/>
      </xsl:when>
    </xsl:choose>
  </xsl:template>

  <!-- One datum for one value. The type is told by the value's shape, since xsi:type is often wrong or missing. -->
  <xsl:template match="h:value" mode="value">
    <xsl:variable name="value" select="."/>
    <xsl:for-each select="..">
      <xsl:choose>
        <xsl:when test="$value/@nullFlavor != 'OTH' and ($value/@value or $value/h:translation/@value = 0)
            and not(contains($value/@xsi:type, 'TEL'))">
          <xsl:value-of select="m:filler($value/@value | $value/h:translation/@value)"/>
          <xsl:call-template name="no-value"><xsl:with-param name="value" select="$value"/></xsl:call-template>
        </xsl:when>
        <xsl:when test="$value/@xsi:type = 'PQ' and $value/@value and not($value/*)">
          <quantity value="{k:take($value/@value)}" unit="{k:take($value/@unit)}">
            <xsl:call-template name="measured"/>
          </quantity>
        </xsl:when>
        <xsl:when test="$value/h:low/@value or $value/h:high/@value or $value/h:center/@value">
          <xsl:call-template name="interval"><xsl:with-param name="value" select="$value"/></xsl:call-template>
        </xsl:when>
        <xsl:when test="$value/h:numerator/@value">
          <text text="{m:amount($value/h:numerator)}:{m:amount($value/h:denominator)}">
            <xsl:call-template name="observed"/>
          </text>
        </xsl:when>
        <xsl:when test="$value/@value = 'true' or $value/@value = 'false'">
          <category><xsl:call-template name="observed"/><answer label="{k:take($value/@value)}"/></category>
        </xsl:when>
        <xsl:when test="$value/@value and (contains($value/@xsi:type, 'TS'))">
          <text text="{k:take($value/@value)}"><xsl:call-template name="observed"/></text>
        </xsl:when>
        <xsl:when test="contains($value/@xsi:type, 'TEL') or $value/h:family or $value/h:streetAddressLine
            or $value/h:city">
          <text absentReason="masked{k:withhold($value | $value/@value)}"><xsl:call-template name="observed"/></text>
        </xsl:when>
        <xsl:when test="($value/@value or $value/h:translation/@value) and not($value/@code)">
          <quantity value="{k:take($value/@value | $value/h:translation/@value)}" unit="{m:unit($value)}">
            <xsl:call-template name="measured"/>
          </quantity>
        </xsl:when>
        <xsl:when test="m:codes($value) or $value/@displayName != ''
            or $value//h:originalText and not(contains($value/@xsi:type, 'PQ')) and m:is-named(m:label($value))">
          <xsl:call-template name="coded-value"><xsl:with-param name="value" select="$value"/></xsl:call-template>
        </xsl:when>
        <xsl:otherwise>
          <xsl:call-template name="written-value"><xsl:with-param name="value" select="$value"/></xsl:call-template>
        </xsl:otherwise>
      </xsl:choose>
    </xsl:for-each>
  </xsl:template>

  <!-- One end is a bound. Two ends are no single number, so they stay a text. -->
  <xsl:template name="interval">
    <xsl:param name="value"/>
    <xsl:variable name="stated" select="$value/*[@value][not(@nullFlavor != 'OTH')]"/>
    <xsl:variable name="high" select="$stated[self::h:high]"/>
    <!-- "From 0 up to but not including x" is how C-CDA writes "less than x". -->
    <xsl:variable name="low" select="$stated[self::h:low][not(@value = 0 and $high/@inclusive = 'false')]"/>
    <xsl:variable name="end" select="($low | $high | $stated[self::h:center])[1]"/>
    <xsl:value-of select="m:filler($value/*[@nullFlavor != 'OTH']/@value)"/>
    <xsl:choose>
      <xsl:when test="not($stated)">
        <xsl:call-template name="no-value"><xsl:with-param name="value" select="$value"/></xsl:call-template>
      </xsl:when>
      <xsl:when test="contains($value/@xsi:type, 'TS')">
        <text text="{k:take($value/h:low/@value | $value/h:center/@value)}/{k:take($high/@value)}">
          <xsl:call-template name="observed"/>
        </text>
      </xsl:when>
      <xsl:when test="$low and $high and m:amount($low) != m:amount($high)">
        <text text="{m:amount($low)} to {m:amount($high)}"><xsl:call-template name="observed"/></text>
      </xsl:when>
      <xsl:otherwise>
        <quantity value="{k:take($end/@value)}" unit="{k:take(($value | $end)/@unit)}">
          <xsl:if test="count($low | $high) = 1">
            <xsl:attribute name="comparator">
              <xsl:value-of select="concat(m:either($low, '>', '&lt;'), k:mark($stated[self::h:low]/@*))"/>
              <xsl:if test="k:take(($low | $high)/@inclusive) != 'false'">=</xsl:if>
            </xsl:attribute>
          </xsl:if>
          <xsl:call-template name="measured"/>
        </quantity>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template name="coded-value">
    <xsl:param name="value"/>
    <xsl:variable name="assertion" select="h:code/@code = 'ASSERTION' or not(h:code/@code or h:code/*
        or h:code/@displayName)"/>
    <category>
      <xsl:choose>
        <!-- C-CDA 1.1 asserts a smoking status, where 2.1 and FHIR ask the question. -->
        <xsl:when test="$assertion and (m:follows(., ' 78 ') or h:templateId/@root = '2.16.840.1.113883.10.22.4.78'
            or $value/@code != '' and contains($smoking-statuses, concat(' ', $value/@code, ' ')))">
          <xsl:call-template name="node"/>
          <coding system="{$loinc}" code="72166-2" label="Tobacco smoking status{k:mark(h:code/@*)}"/>
          <xsl:apply-templates select="$value" mode="answer"/>
        </xsl:when>
        <xsl:when test="$assertion">
          <xsl:call-template name="node"/>
          <xsl:attribute name="label"><xsl:value-of select="m:label($value, h:text)"/></xsl:attribute>
          <xsl:apply-templates select="m:codes($value)" mode="coding"/>
        </xsl:when>
        <xsl:when test="not(m:codes($value)) and m:asks-for-personal(m:codes(h:code), h:code/@displayName)">
          <xsl:attribute name="absentReason">
            <xsl:value-of select="concat('masked', k:withhold($value | $value/@displayName))"/>
          </xsl:attribute>
          <xsl:call-template name="observed"/>
        </xsl:when>
        <xsl:otherwise>
          <xsl:call-template name="observed"/>
          <xsl:apply-templates select="$value" mode="answer"/>
        </xsl:otherwise>
      </xsl:choose>
    </category>
  </xsl:template>

  <xsl:variable name="smoking-statuses"
      select="' 449868002 428041000124106 8517006 266919005 77176002 266927001 428071000124103 428061000124105 '"/>

  <xsl:template name="written-value">
    <xsl:param name="value"/>
    <xsl:variable name="worded" select="$value[normalize-space(text()[normalize-space()]) or h:reference]"/>
    <xsl:choose>
      <xsl:when test="$worded and m:asks-for-personal(m:codes(h:code), h:code/@displayName)">
        <text absentReason="masked{k:withhold($value | $value/@value)}"><xsl:call-template name="observed"/></text>
      </xsl:when>
      <xsl:otherwise>
        <xsl:variable name="text" select="m:words($worded, true())"/>
        <xsl:choose>
          <xsl:when test="re:test($text, $written-quantity, 'i')">
            <quantity>
              <xsl:call-template name="written-quantity">
                <xsl:with-param name="text" select="$text"/>
              </xsl:call-template>
              <xsl:call-template name="measured"/>
            </quantity>
          </xsl:when>
          <xsl:when test="$text"><text text="{$text}"><xsl:call-template name="observed"/></text></xsl:when>
          <xsl:when test="m:codes(h:code) != 'ASSERTION' or m:is-named(m:label(h:code[not(@code)]))">
            <xsl:call-template name="no-value"><xsl:with-param name="value" select="$value"/></xsl:call-template>
          </xsl:when>
        </xsl:choose>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template name="no-value">
    <xsl:param name="value" select="h:value[1]"/>
    <xsl:variable name="type" select="$value/@xsi:type"/>
    <xsl:variable name="flavour" select="k:take($value/@nullFlavor)"/>
    <xsl:variable name="reason" select="m:either($flavour or @moodCode != 'EVN' or not($value or parent::h:component),
        $flavour, 'NI')"/>
    <xsl:choose>
      <xsl:when test="h:code/@code != '' and contains($smoking-statuses, concat(' ', h:code/@code, ' '))">
        <category>
          <xsl:call-template name="node"/>
          <coding system="{$loinc}" code="72166-2" label="Tobacco smoking status"/>
          <xsl:apply-templates select="h:code" mode="answer"/>
        </category>
      </xsl:when>
      <xsl:when test="contains($type, 'PQ') or contains($type, 'INT') or contains($type, 'REAL') or $value/@unit
          or not($type) and (m:in-section(' 8716-3 ') or h:referenceRange/*/h:value/*/@value)">
        <quantity absentReason="{$reason}" unit="{k:take($value/@unit)}"><xsl:call-template name="measured"/></quantity>
      </xsl:when>
      <xsl:otherwise><category absentReason="{$reason}"><xsl:call-template name="observed"/></category></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- The rest of a quantity. Of several normal ranges, none is known to be this patient's. -->
  <xsl:template name="measured">
    <xsl:if test="h:referenceRange">
      <xsl:variable name="normal" select="h:referenceRange/h:observationRange[not(h:interpretationCode/@code != 'N')]"/>
      <xsl:for-each select="$normal[not($normal[2])]">
        <xsl:choose>
          <xsl:when test="h:value/h:low/@value or h:value/h:high/@value">
            <xsl:attribute name="low"><xsl:value-of select="m:number(h:value/h:low/@value)"/></xsl:attribute>
            <xsl:variable name="units" select="h:value/*[@value]/@unit"/>
            <xsl:if test="not($units != $units)">
              <xsl:attribute name="high"><xsl:value-of select="m:number(h:value/h:high/@value)"/></xsl:attribute>
            </xsl:if>
            <xsl:attribute name="rangeUnit">
              <xsl:value-of select="concat(k:take($units), k:mark($units[. = $units[1]]))"/>
            </xsl:attribute>
          </xsl:when>
          <xsl:otherwise>
            <xsl:variable name="own" select="(h:text | h:value)[normalize-space()][1]"/>
            <xsl:call-template name="written-range">
              <xsl:with-param name="source"
                  select="$own | key('narrative', translate(h:text/h:reference/@value, '#', ''))[not($own)]"/>
            </xsl:call-template>
          </xsl:otherwise>
        </xsl:choose>
      </xsl:for-each>
    </xsl:if>
    <xsl:call-template name="observed"/>
  </xsl:template>

  <!-- The attributes and codings that the observation in context gives to its datum. -->
  <xsl:template name="observed">
    <xsl:call-template name="node"/>
    <xsl:if test="h:interpretationCode">
      <xsl:attribute name="interpretation">
        <xsl:value-of select="k:take(m:codes(h:interpretationCode))"/>
      </xsl:attribute>
    </xsl:if>
    <xsl:if test="$any-specimen">
      <xsl:for-each select="((. | ancestor::h:organizer | ancestor::h:observation)/h:specimen/h:specimenRole
          /h:id[1][not(@nullFlavor)])[last()]">
        <xsl:attribute name="specimen">
          <xsl:value-of select="k:take(@extension | @root[not(../@extension) and re:test(string(.), $uuid)])"/>
        </xsl:attribute>
      </xsl:for-each>
    </xsl:if>
    <!-- What is said of another observation, such as the age at onset, has that one's time. -->
    <xsl:if test="parent::h:entryRelationship/parent::h:observation[@moodCode = 'EVN']
        and not(h:effectiveTime//@value)">
      <xsl:attribute name="time"><xsl:value-of select="m:start(../../h:effectiveTime)"/></xsl:attribute>
    </xsl:if>
    <xsl:choose>
      <xsl:when test="h:code/@code"><xsl:apply-templates select="h:code[1]" mode="coded"/></xsl:when>
      <xsl:otherwise>
        <xsl:attribute name="label"><xsl:value-of select="m:label(h:code, h:text)"/></xsl:attribute>
        <xsl:apply-templates select="m:codes(h:code)" mode="coding"/>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>
</xsl:stylesheet>
