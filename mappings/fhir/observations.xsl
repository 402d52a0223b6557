<?xml version="1.0" encoding="UTF-8"?>
<!-- Observations and reports. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:f="http://hl7.org/fhir" xmlns:str="http://exslt.org/strings"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="f str k m re set">

  <xsl:template match="f:DiagnosticReport">
    <xsl:param name="register"/>
    <measurement>
      <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      <xsl:call-template name="effective"/>
      <xsl:attribute name="members"><xsl:value-of select="m:keys(f:result)"/></xsl:attribute>
      <xsl:apply-templates select="f:code[1]" mode="coded"/>
      <xsl:if test="f:conclusion/@value">
        <text line="{k:line(f:conclusion)}" text="{m:text(f:conclusion/@value)}">
          <xsl:call-template name="identity"/>
          <xsl:apply-templates select="f:code[1]" mode="coded"/>
        </text>
      </xsl:if>
      <xsl:if test="f:conclusionCode or f:codedDiagnosis">
        <category line="{k:line(f:conclusionCode | f:codedDiagnosis)}">
          <xsl:call-template name="identity"/>
          <xsl:apply-templates select="f:code[1]" mode="coded"/>
          <xsl:apply-templates select="f:conclusionCode | f:codedDiagnosis" mode="answer"/>
        </category>
      </xsl:if>
    </measurement>
  </xsl:template>

  <!-- The resource's own time, or that of its report or first result, or failing those the time of its issue. -->
  <xsl:template name="effective">
    <xsl:choose>
      <xsl:when test="f:effectiveDateTime/@value">
        <xsl:attribute name="time"><xsl:value-of select="k:take(f:effectiveDateTime/@value)"/></xsl:attribute>
      </xsl:when>
      <xsl:otherwise>
        <xsl:variable name="own" select="*[starts-with(local-name(), 'effective')][.//@value][not(f:extension)]"/>
        <xsl:variable name="near" select="(m:holders() | m:target((f:result | f:hasMember)[1]))[not($own)]
            /*[starts-with(local-name(), 'effective')]"/>
        <xsl:apply-templates select="($own | $near | f:issued[not($own or $near)])[1]" mode="time"/>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="f:Observation">
    <xsl:param name="register"/>
    <xsl:choose>
      <xsl:when test="f:bodySite or f:method or f:extension">
        <xsl:call-template name="under-conditions">
          <xsl:with-param name="register" select="$register"/>
        </xsl:call-template>
      </xsl:when>
      <xsl:otherwise>
        <xsl:call-template name="observation"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="f:Observation" mode="datum" name="observation">
    <xsl:param name="register"/>
    <xsl:variable name="members" select="f:hasMember | f:related[f:type/@value = 'has-member']/f:target"/>
    <xsl:choose>
      <xsl:when test="f:component or $members">
        <measurement>
          <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
          <xsl:call-template name="effective"/>
          <xsl:attribute name="members"><xsl:value-of select="m:keys($members)"/></xsl:attribute>
          <xsl:apply-templates select="f:code[1]" mode="coded"/>
          <xsl:for-each select="self::*[*[starts-with(local-name(), 'value')]] | f:component">
            <xsl:call-template name="value"><xsl:with-param name="part" select="true()"/></xsl:call-template>
          </xsl:for-each>
        </measurement>
      </xsl:when>
      <xsl:otherwise>
        <xsl:call-template name="value"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- The datum of the observation or component in context. A part stands inside its observation's measurement. -->
  <xsl:template name="value">
    <xsl:param name="register"/>
    <xsl:param name="part" select="false()"/>
    <xsl:variable name="kind">
      <xsl:choose>
        <xsl:when test="f:valueQuantity">quantity</xsl:when>
        <xsl:otherwise><xsl:call-template name="kind"/></xsl:otherwise>
      </xsl:choose>
    </xsl:variable>
    <xsl:element name="{$kind}">
      <xsl:choose>
        <xsl:when test="$part">
          <xsl:attribute name="line"><xsl:value-of select="k:line(.)"/></xsl:attribute>
          <xsl:for-each select="ancestor-or-self::f:Observation[1]"><xsl:call-template name="identity"/></xsl:for-each>
        </xsl:when>
        <xsl:otherwise>
          <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
          <xsl:call-template name="effective"/>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:apply-templates select="f:specimen | parent::f:Observation/f:specimen"/>
      <xsl:if test="f:interpretation">
        <xsl:attribute name="interpretation">
          <xsl:value-of select="k:take((f:interpretation/f:coding/f:code | f:interpretation/f:text)/@value)"/>
        </xsl:attribute>
      </xsl:if>
      <xsl:if test="f:referenceRange and $kind = 'quantity'"><xsl:call-template name="normal-range"/></xsl:if>
      <xsl:choose>
        <xsl:when test="f:valueQuantity/f:value/@value and not(f:dataAbsentReason//@value)">
          <xsl:apply-templates select="f:valueQuantity[1]" mode="amount"/>
          <xsl:apply-templates select="f:code[1]" mode="coded"/>
        </xsl:when>
        <xsl:otherwise>
          <xsl:call-template name="other-value"><xsl:with-param name="kind" select="string($kind)"/></xsl:call-template>
        </xsl:otherwise>
      </xsl:choose>
    </xsl:element>
  </xsl:template>

  <xsl:template name="kind">
    <xsl:variable name="ends" select="f:valueRange/*[f:value/@value]"/>
    <xsl:choose>
      <xsl:when test="f:valueCodeableConcept or f:valueBoolean">category</xsl:when>
      <xsl:when test="f:valueSampledData/f:data/@value">timeSeries</xsl:when>
      <xsl:when test="f:valueInteger or count($ends) = 1">quantity</xsl:when>
      <xsl:when test="f:valueString and re:test(normalize-space(f:valueString/@value), $written-quantity, 'i')
          and not(m:is-personal())">quantity</xsl:when>
      <xsl:when test="*[starts-with(local-name(), 'value')]">text</xsl:when>
      <!-- It has no value, but would evidently have had a number. -->
      <xsl:when test="f:referenceRange/*/f:value or ../f:component/f:valueQuantity
          or ancestor-or-self::f:Observation[1]/f:category/f:coding/f:code/@value = 'vital-signs'">quantity</xsl:when>
      <xsl:otherwise>category</xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <func:function name="m:is-personal">
    <func:result select="m:asks-for-personal(f:code/f:coding/f:code/@value, (f:code/f:coding/f:display
        | f:code/f:text)/@value)"/>
  </func:function>

  <xsl:template name="other-value">
    <xsl:param name="kind"/>
    <xsl:variable name="value" select="*[starts-with(local-name(), 'value')][1]"/>
    <xsl:variable name="absent" select="f:dataAbsentReason/f:coding/f:code/@value | f:dataAbsentReason/f:text/@value
        | $value//f:extension[contains(@url, 'data-absent-reason') or contains(@url, 'nullFlavor')]/f:valueCode/@value
        | $value/f:coding[contains(f:system/@value, 'NullFlavor') or contains(f:system/@value, 'data-absent-reason')]
          [not(../f:coding[2] or f:code/@value = 'OTH' and ../f:text)]/f:code/@value"/>
    <xsl:variable name="filler" select="$value[../f:dataAbsentReason//@value][$kind = 'quantity' or self::f:valueBoolean]"/>
    <xsl:variable name="masked" select="f:valueCodeableConcept[f:text and not(f:coding/f:display)] and m:is-personal()"/>
    <xsl:variable name="given" select="not($filler or $masked)
        and $value/descendant-or-self::*[@value][not(ancestor::f:extension)]
        and not($value/self::f:valueQuantity or $value/f:coding and set:has-same-node($absent,
        $value/f:coding/f:code/@value))"/>
    <xsl:choose>
      <xsl:when test="$masked">
        <xsl:attribute name="absentReason">masked<xsl:value-of select="k:withhold($value//@value)"/></xsl:attribute>
      </xsl:when>
      <xsl:when test="not($given)">
        <xsl:value-of select="m:filler($filler/@value | $filler//f:value/@value)"/>
        <xsl:attribute name="absentReason">
          <xsl:value-of select="m:either($absent, k:take($absent), 'unknown')"/>
        </xsl:attribute>
        <xsl:for-each select="f:valueQuantity">
          <xsl:attribute name="unit"><xsl:apply-templates select="." mode="unit"/></xsl:attribute>
        </xsl:for-each>
      </xsl:when>
      <xsl:when test="f:valueString and $kind = 'quantity'">
        <xsl:call-template name="written-quantity">
          <xsl:with-param name="text" select="normalize-space(k:take($value/@value))"/>
        </xsl:call-template>
      </xsl:when>
      <xsl:otherwise><xsl:apply-templates select="$value" mode="value"/></xsl:otherwise>
    </xsl:choose>
    <xsl:apply-templates select="f:code[1]" mode="coded"/>
    <xsl:if test="$given">
      <xsl:apply-templates select="f:valueCodeableConcept" mode="answer"/>
      <xsl:for-each select="f:valueBoolean"><answer label="{k:take(@value)}"/></xsl:for-each>
      <xsl:if test="$kind = 'timeSeries'">
        <samples><xsl:value-of select="k:take(f:valueSampledData/f:data/@value)"/></samples>
      </xsl:if>
    </xsl:if>
  </xsl:template>

  <!-- The attributes that each type of value gives. -->
  <xsl:template match="f:valueCodeableConcept | f:valueBoolean" mode="value"/>

  <xsl:template match="*" mode="value" priority="-1">
    <xsl:attribute name="absentReason">unsupported</xsl:attribute>
  </xsl:template>

  <xsl:template match="f:valueInteger" mode="value">
    <xsl:attribute name="value"><xsl:value-of select="k:take(@value)"/></xsl:attribute>
  </xsl:template>

  <xsl:template match="f:valueString" mode="value">
    <xsl:for-each select="..">
      <xsl:choose>
        <xsl:when test="m:is-personal()">
          <xsl:attribute name="absentReason">masked<xsl:value-of select="k:withhold(f:valueString/@value)"/></xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:attribute name="text"><xsl:value-of select="m:text(f:valueString/@value)"/></xsl:attribute>
        </xsl:otherwise>
      </xsl:choose>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="f:valueDateTime | f:valueTime" mode="value">
    <xsl:attribute name="text"><xsl:value-of select="k:take(@value)"/></xsl:attribute>
  </xsl:template>

  <xsl:template match="f:valuePeriod" mode="value">
    <xsl:attribute name="text">
      <xsl:value-of select="concat(k:take(f:start/@value), '/', k:take(f:end/@value))"/>
    </xsl:attribute>
  </xsl:template>

  <xsl:template match="f:valueRatio" mode="value">
    <xsl:attribute name="text">
      <xsl:value-of select="concat(m:amount(f:numerator), ':', m:amount(f:denominator))"/>
    </xsl:attribute>
  </xsl:template>

  <!-- One end is a bound. Two ends are no single number, so they stay a text. -->
  <xsl:template match="f:valueRange" mode="value">
    <xsl:variable name="ends" select="*[f:value/@value]"/>
    <xsl:choose>
      <xsl:when test="count($ends) = 1">
        <xsl:attribute name="comparator">
          <xsl:value-of select="m:either($ends/self::f:low, '>=', '&lt;=')"/>
        </xsl:attribute>
        <xsl:apply-templates select="$ends" mode="amount"/>
      </xsl:when>
      <xsl:otherwise>
        <xsl:attribute name="text">
          <xsl:value-of select="concat(m:amount(f:low), ' to ', m:amount(f:high))"/>
        </xsl:attribute>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="f:valueSampledData" mode="value">
    <xsl:choose>
      <xsl:when test="f:data/@value">
        <xsl:attribute name="unit"><xsl:apply-templates select="f:origin" mode="unit"/></xsl:attribute>
        <xsl:attribute name="baseline"><xsl:value-of select="m:number(f:origin/f:value/@value)"/></xsl:attribute>
        <xsl:attribute name="scale"><xsl:value-of select="m:number(f:factor/@value)"/></xsl:attribute>
        <xsl:attribute name="rate">
          <xsl:choose>
            <xsl:when test="f:period/@value > 0"><xsl:value-of select="1000 div k:take(f:period/@value)"/></xsl:when>
            <xsl:otherwise>
              <xsl:value-of select="k:reject(f:period/@value, 'the period is not a positive number')"/>
            </xsl:otherwise>
          </xsl:choose>
        </xsl:attribute>
        <xsl:choose>
          <xsl:when test="re:test(string(f:dimensions/@value), '^[1-9][0-9]*$')">
            <xsl:attribute name="channels"><xsl:value-of select="k:take(f:dimensions/@value)"/></xsl:attribute>
          </xsl:when>
          <xsl:otherwise>
            <xsl:value-of select="k:reject(f:dimensions/@value, 'the dimensions are not a positive integer')"/>
          </xsl:otherwise>
        </xsl:choose>
      </xsl:when>
      <xsl:otherwise><xsl:attribute name="absentReason">unknown</xsl:attribute></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- Of several normal ranges, none is known to be this patient's. -->
  <xsl:template name="normal-range">
    <xsl:variable name="normal" select="f:referenceRange[not(f:type/f:coding)
        or f:type/f:coding/f:code/@value = 'normal'
        or not(../f:referenceRange[2]) and f:type/f:coding/f:code/@value = 'recommended']"/>
    <xsl:for-each select="$normal[not($normal[2])]">
      <xsl:variable name="ends" select="(f:low | f:high)[f:value/@value]"/>
      <xsl:choose>
        <xsl:when test="$ends">
          <xsl:variable name="first"><xsl:apply-templates select="$ends[1]" mode="unit"/></xsl:variable>
          <xsl:variable name="last"><xsl:apply-templates select="$ends[last()]" mode="unit"/></xsl:variable>
          <xsl:attribute name="low"><xsl:value-of select="m:number(f:low/f:value/@value)"/></xsl:attribute>
          <xsl:if test="$first = $last or $first = '' or $last = ''">
            <xsl:attribute name="high"><xsl:value-of select="m:number(f:high/f:value/@value)"/></xsl:attribute>
          </xsl:if>
          <xsl:attribute name="rangeUnit">
            <xsl:value-of select="m:either(string($first), $first, $last)"/>
          </xsl:attribute>
        </xsl:when>
        <xsl:otherwise>
          <xsl:call-template name="written-range">
            <xsl:with-param name="source" select="f:text/@value"/>
          </xsl:call-template>
        </xsl:otherwise>
      </xsl:choose>
    </xsl:for-each>
  </xsl:template>

  <xsl:key name="specimens" match="f:Observation/f:specimen" use="m:reading(..)"/>

  <func:function name="m:reading">
    <xsl:param name="observation"/>
    <func:result select="concat($observation/f:subject/f:reference/@value, '|', $observation/f:code/f:coding/f:code/@value,
        '|', $observation/f:effectiveDateTime/@value)"/>
  </func:function>

  <!--
    The specimen's number. A resource id would contradict the number that another format gives, so it stands in only
    where the file has the same test at the same time on another specimen.
  -->
  <xsl:template match="f:specimen">
    <xsl:variable name="specimen" select="m:target(.)"/>
    <xsl:variable name="number" select="(f:identifier | $specimen/f:identifier
        | $specimen/f:accessionIdentifier)/f:value/@value"/>
    <xsl:attribute name="specimen">
      <xsl:choose>
        <xsl:when test="$number"><xsl:value-of select="k:take($number)"/></xsl:when>
        <xsl:when test="not(starts-with(f:reference/@value, '#'))
            and key('specimens', m:reading(..))/f:reference/@value != f:reference/@value">
          <xsl:value-of select="re:replace(k:take(f:reference/@value), '^(.*Specimen/|urn:uuid:)|/_history/.*', 'g',
              '')"/>
        </xsl:when>
      </xsl:choose>
    </xsl:attribute>
  </xsl:template>
</xsl:stylesheet>
