<?xml version="1.0" encoding="UTF-8"?>
<!-- Visits, problems, allergies, medications, immunisations, procedures, devices, goals and family history. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:f="http://hl7.org/fhir" xmlns:str="http://exslt.org/strings"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="f str k m re set">

  <xsl:template match="f:Encounter">
    <xsl:param name="register"/>
    <measurement>
      <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      <xsl:attribute name="parents"><xsl:value-of select="m:keys(f:partOf)"/></xsl:attribute>
      <xsl:if test="f:diagnosis">
        <xsl:attribute name="members"><xsl:value-of select="m:keys(f:diagnosis/f:condition)"/></xsl:attribute>
      </xsl:if>
      <xsl:apply-templates select="f:period" mode="time"/>
      <xsl:attribute name="label"><xsl:value-of select="m:text((f:type/f:text/@value)[1])"/></xsl:attribute>
      <xsl:apply-templates select="f:type/f:coding" mode="coding"/>
      <xsl:apply-templates select="f:class[f:code]" mode="coding"/>
      <xsl:for-each select="(f:reasonCode | f:reason)[f:coding or f:text]">
        <category line="{k:line(.)}" system="{$loinc}" code="29299-5" label="Reason for visit">
          <xsl:apply-templates select="." mode="answer"/>
        </category>
      </xsl:for-each>
      <xsl:for-each select="f:hospitalization/f:dischargeDisposition[f:coding or f:text]">
        <category line="{k:line(.)}" system="{$loinc}" code="52523-8" label="Discharge disposition"
            time="{../../f:period/f:end/@value}">
          <xsl:apply-templates select="." mode="answer"/>
        </category>
      </xsl:for-each>
    </measurement>
  </xsl:template>

  <xsl:template match="f:Condition">
    <xsl:param name="register"/>
    <diagnosis>
      <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      <xsl:call-template name="course"/>
      <xsl:apply-templates select="f:code[1]" mode="listed-thing"/>
    </diagnosis>
    <xsl:apply-templates select="f:onsetAge"><xsl:with-param name="register" select="$register"/></xsl:apply-templates>
    <xsl:for-each select="f:stage/f:summary">
      <category line="{k:line(.)}" register="{$register}" system="{$snomed}" code="261612004" label="Stage">
        <xsl:for-each select="../..">
          <xsl:attribute name="nonFact"><xsl:call-template name="non-fact"/></xsl:attribute>
        </xsl:for-each>
        <xsl:apply-templates select="." mode="answer"/>
      </category>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="f:AllergyIntolerance">
    <xsl:param name="register"/>
    <allergy>
      <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      <xsl:call-template name="course"/>
      <xsl:apply-templates select="(f:code | f:reaction/f:substance)[1]" mode="listed-thing"/>
      <xsl:apply-templates select="f:reaction/f:manifestation" mode="answer"/>
    </allergy>
    <xsl:apply-templates select="f:onsetAge"><xsl:with-param name="register" select="$register"/></xsl:apply-templates>
  </xsl:template>

  <!--
    The status and times of a problem or allergy. An onset given as an age or in words is not the day it was recorded.
  -->
  <xsl:template name="course">
    <xsl:variable name="status" select="(f:clinicalStatus | f:verificationStatus)[1]"/>
    <xsl:attribute name="status">
      <xsl:value-of select="k:take($status/@value | $status/f:coding/f:code/@value)"/>
    </xsl:attribute>
    <xsl:variable name="onset" select="*[starts-with(local-name(), 'onset')]"/>
    <xsl:attribute name="time">
      <xsl:value-of select="k:take(f:onsetDateTime/@value | f:onsetPeriod/f:start/@value
          | (f:recordedDate | f:assertedDate)[not($onset)]/@value)"/>
    </xsl:attribute>
    <xsl:attribute name="endTime">
      <xsl:value-of select="k:take((f:abatementDateTime/@value | f:abatementPeriod/*/@value)[last()])"/>
    </xsl:attribute>
  </xsl:template>

  <xsl:template match="f:onsetAge">
    <xsl:param name="register"/>
    <quantity line="{k:line(.)}" register="{$register}" system="{$snomed}" code="445518008" label="Age at onset">
      <xsl:for-each select="..">
        <xsl:attribute name="nonFact"><xsl:call-template name="non-fact"/></xsl:attribute>
      </xsl:for-each>
      <xsl:apply-templates select="." mode="amount"/>
    </quantity>
  </xsl:template>

  <xsl:template match="f:FamilyMemberHistory">
    <xsl:param name="register"/>
    <measurement>
      <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      <xsl:apply-templates select="f:relationship[1]" mode="coded"/>
      <xsl:for-each select="f:condition">
        <diagnosis line="{k:line(.)}">
          <xsl:apply-templates select="f:onsetPeriod" mode="time"/>
          <xsl:apply-templates select="f:code[1]" mode="coded"/>
        </diagnosis>
        <xsl:apply-templates select="f:onsetAge"/>
      </xsl:for-each>
    </measurement>
  </xsl:template>

  <xsl:template match="f:Procedure">
    <xsl:param name="register"/>
    <xsl:call-template name="under-conditions"><xsl:with-param name="register" select="$register"/></xsl:call-template>
  </xsl:template>

  <xsl:template match="f:Procedure" mode="datum" name="procedure">
    <xsl:param name="register"/>
    <procedure>
      <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      <xsl:apply-templates mode="time" select="(f:performedDateTime | f:performedPeriod | f:occurrenceDateTime
          | f:occurrencePeriod | f:occurrenceTiming | f:authoredOn)[1]"/>
      <xsl:apply-templates select="f:code[1]" mode="listed-thing"/>
    </procedure>
  </xsl:template>

  <xsl:template match="f:ServiceRequest | f:ProcedureRequest">
    <xsl:param name="register"/>
    <xsl:call-template name="procedure"><xsl:with-param name="register" select="$register"/></xsl:call-template>
  </xsl:template>

  <xsl:template match="f:MedicationRequest | f:MedicationStatement | f:MedicationAdministration | f:MedicationDispense">
    <xsl:param name="register"/>
    <xsl:variable name="dosage" select="f:dosageInstruction | f:dosage"/>
    <xsl:variable name="bounds" select="$dosage/f:timing/f:repeat/f:boundsPeriod"/>
    <xsl:variable name="taken" select="(f:effectiveDateTime | f:effectivePeriod | f:whenHandedOver)[.//@value]"/>
    <xsl:variable name="drug" select="m:target(f:medicationReference)"/>
    <medication>
      <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      <xsl:choose>
        <xsl:when test="$taken"><xsl:apply-templates select="$taken[1]" mode="time"/></xsl:when>
        <xsl:otherwise>
          <xsl:attribute name="time">
            <xsl:value-of select="k:take($bounds/f:start/@value | (f:authoredOn | f:dateAsserted | f:whenPrepared
                | f:dispenseRequest/f:validityPeriod/f:start)[not($bounds/f:start)]/@value)"/>
          </xsl:attribute>
          <xsl:attribute name="endTime"><xsl:value-of select="k:take($bounds[last()]/f:end/@value)"/></xsl:attribute>
        </xsl:otherwise>
      </xsl:choose>
      <xsl:call-template name="dosed">
        <xsl:with-param name="doses" select="$dosage/f:doseAndRate/f:doseQuantity | $dosage/f:doseQuantity
            | $dosage/f:dose"/>
        <xsl:with-param name="route" select="$dosage/f:route"/>
      </xsl:call-template>
      <xsl:choose>
        <xsl:when test="f:medicationCodeableConcept">
          <xsl:apply-templates select="f:medicationCodeableConcept[1]" mode="listed-thing"/>
        </xsl:when>
        <xsl:when test="$drug/f:code">
          <xsl:value-of select="k:mark(f:medicationReference/f:reference/@value)"/>
          <xsl:apply-templates select="$drug[1]/f:code[1]" mode="listed-thing"/>
        </xsl:when>
        <xsl:otherwise>
          <xsl:attribute name="codeKey">
            <xsl:apply-templates select="f:medicationReference[1]" mode="key"/>
          </xsl:attribute>
          <xsl:attribute name="label">
            <xsl:value-of select="k:take(f:medicationReference/f:display/@value)"/>
          </xsl:attribute>
        </xsl:otherwise>
      </xsl:choose>
    </medication>
  </xsl:template>

  <!-- A drug with no code of its own, such as a mixture, is known by its ingredients. -->
  <xsl:template match="f:Medication">
    <definition line="{k:line(.)}">
      <xsl:call-template name="keys"/>
      <xsl:apply-templates select="f:code[1]" mode="coded"/>
      <xsl:apply-templates select="self::*[not(f:code)]/f:ingredient/f:itemCodeableConcept/f:coding" mode="coding"/>
    </definition>
  </xsl:template>

  <!-- A course of changing doses has no one dose. -->
  <xsl:template name="dosed">
    <xsl:param name="doses"/>
    <xsl:param name="route"/>
    <xsl:if test="$doses and not($doses/f:value/@value != $doses/f:value/@value or $doses/f:comparator)">
      <xsl:attribute name="dose"><xsl:value-of select="m:number($doses[1]/f:value/@value)"/></xsl:attribute>
      <xsl:attribute name="doseUnit"><xsl:apply-templates select="$doses[1]" mode="unit"/></xsl:attribute>
    </xsl:if>
    <xsl:if test="$route">
      <xsl:attribute name="route"><xsl:value-of select="m:words($route[1])"/></xsl:attribute>
    </xsl:if>
  </xsl:template>

  <xsl:template match="f:Immunization">
    <xsl:param name="register"/>
    <immunization>
      <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      <xsl:apply-templates select="f:occurrenceDateTime | f:date" mode="time"/>
      <xsl:call-template name="dosed">
        <xsl:with-param name="doses" select="f:doseQuantity"/>
        <xsl:with-param name="route" select="f:route"/>
      </xsl:call-template>
      <xsl:apply-templates select="f:vaccineCode[1]" mode="listed-thing"/>
    </immunization>
  </xsl:template>

  <!-- An implant or other equipment of a patient is a category whose code is its type. -->
  <xsl:template match="f:Device">
    <xsl:param name="register"/>
    <xsl:if test="f:type">
      <category>
        <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
        <xsl:apply-templates select="f:type[1]" mode="coded"/>
      </category>
    </xsl:if>
  </xsl:template>

  <xsl:template match="f:Goal">
    <xsl:param name="register"/>
    <xsl:variable name="targets" select="f:target[f:measure and f:detailQuantity]"/>
    <category>
      <xsl:call-template name="node"><xsl:with-param name="register" select="$register"/></xsl:call-template>
      <xsl:apply-templates select="f:startDate" mode="time"/>
      <xsl:apply-templates select="f:description[1]" mode="coded"/>
    </category>
    <xsl:for-each select="$targets">
      <quantity line="{k:line(.)}" register="{$register}" nonFact="goal" time="{k:take(f:dueDate/@value)}">
        <xsl:apply-templates select="f:detailQuantity" mode="amount"/>
        <xsl:apply-templates select="f:measure[1]" mode="coded"/>
      </quantity>
    </xsl:for-each>
  </xsl:template>
</xsl:stylesheet>
