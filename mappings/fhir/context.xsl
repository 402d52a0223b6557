<?xml version="1.0" encoding="UTF-8"?>
<!--
  What every clinical resource has: a patient, an id, a version, a status, and perhaps a reason why it is no fact.
-->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:f="http://hl7.org/fhir" xmlns:str="http://exslt.org/strings"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="f str k m re set">

  <!--
    The attributes of the node of the resource in context. One that is written later replaces the one written here.
  -->
  <xsl:template name="node">
    <xsl:param name="register"/>
    <xsl:attribute name="line"><xsl:value-of select="k:line(.)"/></xsl:attribute>
    <xsl:attribute name="register"><xsl:value-of select="$register"/></xsl:attribute>
    <xsl:call-template name="keys"/>
    <xsl:if test="f:encounter or f:context">
      <xsl:attribute name="parents"><xsl:value-of select="m:keys(f:encounter | f:context)"/></xsl:attribute>
    </xsl:if>
    <xsl:call-template name="identity"/>
    <xsl:if test="f:meta/f:versionId">
      <xsl:attribute name="version"><xsl:value-of select="k:take(f:meta/f:versionId/@value)"/></xsl:attribute>
    </xsl:if>
    <xsl:if test="f:issued or f:meta">
      <xsl:attribute name="issued">
        <xsl:value-of select="k:take(f:issued/@value | f:meta[not(../f:issued/@value)]/f:lastUpdated/@value)"/>
      </xsl:attribute>
    </xsl:if>
    <xsl:if test="f:meta/f:lastUpdated">
      <xsl:attribute name="edition"><xsl:value-of select="k:take(f:meta/f:lastUpdated/@value)"/></xsl:attribute>
    </xsl:if>
    <xsl:if test="not(f:status/@value = 'final') or f:focus or f:extension or f:modifierExtension
        or parent::f:contained">
      <xsl:attribute name="nonFact"><xsl:call-template name="non-fact"/></xsl:attribute>
    </xsl:if>
  </xsl:template>

  <!-- The id by which a correction finds the resource in context, and its status. -->
  <xsl:template name="identity">
    <xsl:variable name="identifier" select="f:identifier[f:system/@value and f:value/@value][1]"/>
    <xsl:choose>
      <xsl:when test="$identifier">
        <xsl:attribute name="issuer"><xsl:value-of select="k:take($identifier/f:system/@value)"/></xsl:attribute>
        <xsl:attribute name="id">
          <xsl:value-of select="re:replace(k:take($identifier/f:value/@value), '^urn:(uuid|oid):', '', '')"/>
        </xsl:attribute>
      </xsl:when>
      <xsl:when test="parent::f:contained">
        <xsl:if test="../../f:id/@value">
          <xsl:attribute name="id">
            <xsl:value-of select="concat(local-name(../..), '/', ../../f:id/@value, '#', f:id/@value)"/>
          </xsl:attribute>
        </xsl:if>
      </xsl:when>
      <xsl:when test="f:id/@value">
        <xsl:attribute name="id"><xsl:value-of select="concat(local-name(), '/', f:id/@value)"/></xsl:attribute>
      </xsl:when>
    </xsl:choose>
    <xsl:attribute name="status">
      <xsl:value-of select="k:take(f:status/@value | f:lifecycleStatus/@value)"/>
    </xsl:attribute>
  </xsl:template>

  <xsl:template name="non-fact">
    <xsl:variable name="status" select="f:status/@value | f:lifecycleStatus/@value"/>
    <xsl:variable name="verified" select="f:verificationStatus/@value | f:verificationStatus/f:coding/f:code/@value"/>
    <xsl:variable name="not-done" select="(f:notGiven | f:notDone | f:doNotPerform
        | f:modifierExtension[m:says-not-done(@url)]/f:valueBoolean)/@value"/>
    <xsl:value-of select="k:mark($verified | $not-done | f:intent/@value | f:taken/@value)"/>
    <xsl:choose>
      <xsl:when test="($status | $verified
          | parent::f:contained/../f:status/@value) = 'entered-in-error'">in error</xsl:when>
      <xsl:when test="ancestor-or-self::f:FamilyMemberHistory or self::f:Observation
          and m:is-about-another()">relative</xsl:when>
      <xsl:when test="self::f:Goal">goal</xsl:when>
      <xsl:when test="$verified = 'refuted' or $status = 'not-taken' or f:taken/@value = 'n'">ruled out</xsl:when>
      <xsl:when test="$not-done = 'true' or $status = 'cancelled' or $status = 'not-done' or $status = 'revoked'
          or $status = 'declined' or $status = 'stopped' and self::f:MedicationDispense">cancelled</xsl:when>
      <xsl:when test="self::f:ServiceRequest or self::f:ProcedureRequest or $status = 'planned' or $status = 'draft'
          or $status = 'intended' or $status = 'preparation' or $status = 'registered'">planned</xsl:when>
      <!-- US Core sends what a patient reports taking as a plan. -->
      <xsl:when test="f:intent/@value = 'proposal' or f:intent/@value = 'option'
          or f:intent/@value = 'plan' and not(k:take(f:reportedBoolean/@value) = 'true'
          or f:reportedReference)">planned</xsl:when>
    </xsl:choose>
  </xsl:template>

  <!-- Whether the focus of the observation in context is another person, such as a mother or a fetus. -->
  <func:function name="m:is-about-another">
    <xsl:variable name="others" select="f:focus[not(f:reference/@value = ../f:subject/f:reference/@value)]
        [re:test(concat(f:reference/@value, ' ', f:type/@value, '/ ', local-name(m:target(.)), '/'),
                 '\b(Patient|RelatedPerson|FamilyMemberHistory)/')]
        | f:extension[contains(@url, '/observation-focusCode') or contains(@url, '/observation-focal-subject')]"/>
    <func:result select="boolean($others) and not(k:mark($others//f:reference/@value | $others//f:code/@value))"/>
  </func:function>

  <!-- The resource in context in mode "datum", inside a condition for each of its sites, positions and methods. -->
  <xsl:template name="under-conditions">
    <xsl:param name="register"/>
    <xsl:param name="conditions" select="(f:bodySite | f:method
        | f:extension[contains(@url, '/observation-bodyPosition')]/f:valueCodeableConcept)[f:coding or f:text]"/>
    <xsl:choose>
      <xsl:when test="$conditions">
        <condition line="{k:line($conditions[1])}" register="{$register}">
          <xsl:attribute name="nonFact"><xsl:call-template name="non-fact"/></xsl:attribute>
          <xsl:apply-templates select="f:effectiveDateTime | f:effectivePeriod | f:effectiveInstant
              | f:performedDateTime
              | f:performedPeriod" mode="time"/>
          <xsl:apply-templates select="$conditions[1]" mode="coded"/>
          <xsl:call-template name="under-conditions">
            <xsl:with-param name="conditions" select="$conditions[position() > 1]"/>
          </xsl:call-template>
        </condition>
      </xsl:when>
      <xsl:otherwise>
        <xsl:apply-templates select="." mode="datum">
          <xsl:with-param name="register" select="$register"/>
        </xsl:apply-templates>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>
</xsl:stylesheet>
